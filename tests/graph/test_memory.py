from unittest import mock

from mirgraph.graph import questions
from mirgraph.graph.memory import remembering
from mirgraph.graph.scan import read_nodes
from mirgraph.graph.schema import MIRNA


def test_a_table_is_read_once_and_each_caller_has_its_own(simulated):
    with mock.patch.object(simulated, "transact", wraps=simulated.transact) as asked:
        with remembering() as background:
            first, count = background.start(read_nodes, simulated, MIRNA).result(), asked.call_count
            keys = first.pop("key").tolist()
            assert read_nodes(simulated, MIRNA)["key"].tolist() == keys and asked.call_count == count
            for key in keys[:2]:
                assert questions.titles(simulated, MIRNA, [key]).tolist() == [key]
        count = asked.call_count
        read_nodes(simulated, MIRNA)
        assert asked.call_count > count
