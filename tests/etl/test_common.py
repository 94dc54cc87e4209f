"""The checks that every registered source must pass."""

import gzip

import pytest

import mirgraph
from mirgraph.errors import DatabaseError
from mirgraph.etl.downloads.cache import files_in
from mirgraph.etl.registry import SOURCES
from mirgraph.graph.store import Graph
from tests.simulated_tcga import xena_files
from tests.support import snapshot, wipe

OPTIONS = {
    "associations": {"name": "simulated", "use": "validation"},
    "expression": {"study": "simulated"},
    "comparison": {"name": "simulated", "disease": "Rectal Neoplasms", "material": "tissue"},
    "patients": {"cohort": "simulated"},
}
WRITTEN = {
    "mapping": "name\tmaps_to\nbowel trouble\tCrohn Disease\n",
    "mirecords": "Pubmed_id\tTarget gene_species_scientific\tTarget gene_name\tmiRNA_species\tmiRNA_mature_ID\t"
    "Test_method_inter\n1\tHomo sapiens\tOLD7\tHomo sapiens\thsa-miR-20030a\t{Western blot}\n"
    "2\tMus musculus\tRtl1\tMus musculus\tmmu-miR-434-3p\t\n",
}
PASSING = {*WRITTEN, "tcga", "comparison"}
"""The simulated graph has none of these."""
IN_THE_GRAPH = {
    "comparison": "COUNT { ()-[:CHANGED_IN]->() }",
    "tcga": "COUNT { ()-[:CHANGED_IN]->() } + COUNT { (s:Study)-[:MEASURES]->() WHERE s.name STARTS WITH 'TCGA' }",
    "mesh": "COUNT { (:Disease {mapped: true}) }",
    "mirbase": "COUNT { (:Hairpin) }",
    "mirgenedb": "COUNT { MATCH (n) UNWIND n.mirgenedb_names AS name RETURN DISTINCT name }",
    "hmdd": "COUNT { (:Evidence {source: 'hmdd'}) }",
    "associations": "COUNT { (:Evidence {source: 'simulated'}) }",
    "atlas": "COUNT { ()-[:PROFILES]->() }",
    "hgnc": "COUNT { (:Gene) }",
    "go": "COUNT { (:GOTerm) }",
    "goa": "COUNT { ()-[:ANNOTATED_WITH|NOT_ANNOTATED_WITH]->() }",
    "mirtarbase": "COUNT { ()-[r:TARGETS|DOES_NOT_TARGET]->() WHERE 'mirtarbase' IN r.sources }",
    "mirecords": "COUNT { ()-[r:TARGETS]->() WHERE 'mirecords' IN r.sources }",
    "targetscan": "COUNT { MATCH ()-[r:PREDICTED_TARGET]->(g) RETURN DISTINCT r.seed, g }",
    "diseases": "COUNT { ()-[:IMPLICATED_IN {direct: true}]->() }",
    "pathways": "COUNT { (:Gene)-[:IN_PATHWAY]->(p) }",
    "expression": "COUNT { MATCH (s:Study) UNWIND s.mirna_features + s.gene_features AS each RETURN each }",
    "patients": "COUNT { (:Visit) }",
}
"""What each source's kept rows become. Those of `doid` and `mapping` only translate names."""
every_source = pytest.mark.parametrize("source", SOURCES.names())


@pytest.fixture
def files(example, tmp_path):
    def of(source):
        if source == "tcga":
            for name, text in xena_files().items():
                (tmp_path / name).write_text(text)
            return [tmp_path / name for name in xena_files()]
        if source not in WRITTEN:
            return files_in(example / source)
        (tmp_path / f"{source}.tsv").write_text(WRITTEN[source])
        return [tmp_path / f"{source}.tsv"]

    return of


def load(graph, source, paths, **options):
    return mirgraph.load(graph, source, paths, **OPTIONS.get(source, {}), **options)


@every_source
def test_every_row_is_accounted_for_and_a_second_load_changes_nothing(source, simulated, files):
    report = load(simulated, source, files(source), force=True)
    assert len(report.datasets) > 0
    if source not in ("doid", "mapping"):
        # The maps repeat some of the library's pathways.
        kept = report.datasets["kept"].agg("max" if source == "pathways" else "sum")
        assert simulated.rows(f"RETURN {IN_THE_GRAPH[source]}") == [(kept,)]
    for row in report.datasets.itertuples():
        assert row.rows == row.kept + row.merged + row.rejected and row.kept > 0
        assert len(report.rejected[row.dataset]) == row.rejected
        assert (report.rejected[row.dataset]["reason"] != "").all()

    before, changes = snapshot(simulated), simulated.state().changes
    assert set(load(simulated, source, files(source)).datasets["status"]) == {"unchanged"}
    assert load(simulated, source, files(source), force=True).changes.empty
    assert (snapshot(simulated), simulated.state().changes) == (before, changes)
    if source in PASSING:
        mirgraph.remove(simulated, source)


def test_another_order_gives_the_same_graph_and_removing_everything_empties_it(graph, files):
    for source in SOURCES.names():
        load(graph, source, files(source))
    forward = snapshot(graph)
    wipe(graph)
    for source in reversed(SOURCES.names()):
        load(graph, source, files(source)[::-1])
    assert snapshot(graph) == forward
    for source in SOURCES.names():
        mirgraph.remove(graph, source)
    assert snapshot(graph) == ([], [])


@every_source
def test_removing_then_failing_halfway_then_loading_gives_the_graph_back(source, simulated, files, monkeypatch):
    load(simulated, source, files(source))
    whole = snapshot(simulated)
    mirgraph.remove(simulated, source)
    without = snapshot(simulated)
    assert without != whole

    def fail_before_commit(self, work, *, write=False, transact=Graph.transact):
        def failing(tx):
            result = work(tx)
            if tx.run("RETURN COUNT { (:DataSet {source: $source}) }", source=source).single()[0]:
                raise DatabaseError("cut off")
            return result

        return transact(self, failing if write else work, write=write)

    with monkeypatch.context() as patch, pytest.raises(DatabaseError, match="cut off"):
        patch.setattr(Graph, "transact", fail_before_commit)
        load(simulated, source, files(source))
    assert snapshot(simulated) == without
    load(simulated, source, files(source))
    assert snapshot(simulated) == whole
    if source in PASSING:
        mirgraph.remove(simulated, source)


@every_source
def test_bad_files_are_refused_and_change_nothing(source, simulated, files, cli, tmp_path):
    good = max(files(source), key=lambda path: path.stat().st_size).read_bytes()
    bad = {
        "empty": b"",
        "page": b"<html><body>Service unavailable</body></html>",
        "cut.gz": gzip.compress(good)[:-30],
        "binary": bytes(range(256)) * 20,
        "prose": b"Dear colleague,\nhere is the file you asked for.\n",
        "other": files("go" if source in ("hmdd", "patients") else "hmdd" if source != "associations" else "hgnc")[
            0
        ].read_bytes(),
    }
    changes = simulated.state().changes
    options = [word for key, value in OPTIONS.get(source, {}).items() for word in (f"--{key}", value)]
    for name, content in bad.items():
        (tmp_path / name).write_bytes(content)
        outcome = cli("etl", "load", source, tmp_path / name, *options)
        assert outcome.code == 1 and name in outcome.err.splitlines()[-1], (name, outcome)
    assert simulated.state().changes == changes
