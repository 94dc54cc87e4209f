"""A study's values are kept once, and a load touches only what it affects."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mirgraph
from mirgraph.api.etl.measurements import parse_study
from mirgraph.errors import DatabaseError, InputError
from mirgraph.etl.reading import cells, grid, packed
from mirgraph.graph import change, steps, store, stored_tables
from tests.support import count, snapshot


@pytest.fixture
def load(simulated, tmp_path):
    def load(values, samples=("s3", "s1", "s2"), **options):
        table = pd.DataFrame(values, list(samples), ["hsa-miR-20001a-5p", "hsa-miR-20002a-5p", "hsa-miR-99999"])
        table.T.to_csv(tmp_path / "levels.csv")
        return table.sort_index(), mirgraph.load(
            simulated, "expression", tmp_path / "levels.csv", study="pilot", scale="linear", **options
        )

    return load


def stored(graph):
    return mirgraph.read_study(graph, "pilot").mirnas.values


def test_values_are_on_the_samples_alone_and_a_new_version_rewrites_only_those_that_differ(simulated, load):
    values = np.array([[1.5, 2, np.nan], [4, 5, 6], [7, 8, 9]])
    table, _ = load(values)
    pd.testing.assert_frame_equal(stored(simulated), table)
    names = simulated.rows("MATCH (n:MirgraphData) WHERE n.mirgraph_part CONTAINS 'pilot/' RETURN n.mirgraph_key")
    assert {key.split(":")[-3] for (key,) in names} == {"rows", "samples", "features", "characteristics"}

    values[2, 0] = 70
    table, report = load(values)
    assert report.changes.to_numpy().tolist() == [["Sample", 0, 1, 0]]
    pd.testing.assert_frame_equal(stored(simulated), table)


@pytest.mark.parametrize("damage", ["DETACH DELETE s", "SET s.mirna_values = [1.0]", "SET s.mirna_values = 'text'"])
def test_values_that_were_spoilt_by_hand_are_named_and_come_back_from_the_file(simulated, load, damage):
    table, _ = load(np.eye(3))
    mirgraph.query(simulated, f"MATCH (s:Sample {{name: 's1'}}) {damage}", write=True)
    with pytest.raises(DatabaseError, match="etl load expression --force"):
        stored(simulated)
    load(np.eye(3), force=True)
    pd.testing.assert_frame_equal(stored(simulated), table)


def test_removing_one_table_of_a_study_takes_its_values_and_leaves_the_other(simulated):
    before = mirgraph.read_study(simulated, "simulated").mirnas.values
    mirgraph.remove(simulated, "expression", "simulated/gene")
    assert count(simulated, "(s:Sample) WHERE s.gene_values IS NOT NULL") == 0
    pd.testing.assert_frame_equal(mirgraph.read_study(simulated, "simulated").mirnas.values, before)


def test_a_mapping_relinks_only_what_uses_its_names_and_reads_no_values(simulated, load, tmp_path, monkeypatch):
    load(np.eye(3))
    before = snapshot(simulated)
    (tmp_path / "names.csv").write_text("name,maps_to\nHSA-MIR-99999,hsa-miR-20003a-5p\n")
    compared, set_parts = [], change.Change.set_parts
    with monkeypatch.context() as patch:
        patch.setattr(change.Change, "set_parts", lambda self, parts: compared.extend(parts) or set_parts(self, parts))
        for module in (change, stored_tables):
            patch.delattr(module, "scan_arrays")
        patch.setattr(change.Change, "set_arrays", lambda self, kind, name, arrays: [])
        mirgraph.load(simulated, "mapping", tmp_path / "names.csv")
    relinked = {"mapping", "study:pilot", "catalog", "disease names", "mirna names"}
    assert {part for part in compared if " of " not in part} == relinked
    assert mirgraph.read_study(simulated, "pilot").mirnas.ids.iloc[2] == "hsa-mir-20003a"
    assert mirgraph.rebuild(simulated).changes.empty
    mirgraph.remove(simulated, "mapping")
    assert snapshot(simulated) == before


@pytest.mark.parametrize("refused", ["name", "mirna_values"])
@pytest.mark.cools_server
def test_an_abandoned_version_never_leaves_a_mix_of_values(simulated, load, monkeypatch, refused):
    """A constraint of the user's refuses either a new sample, or the last of the new values."""
    table, _ = load(np.eye(3))
    mirgraph.query(simulated, f"CREATE CONSTRAINT cap FOR (n:Sample) REQUIRE n.{refused} IS UNIQUE", write=True)
    taken = simulated.rows("MATCH (s:Sample)-->(:Study {name: 'simulated'}) RETURN s.name")[0][0]
    try:
        with monkeypatch.context() as patch, pytest.raises(DatabaseError, match="db abandon"):
            patch.setattr(store, "ONE_TRANSACTION", 0)
            patch.setattr(steps, "BATCH_COST", 4)
            load([[5, 5, 5], [2, 2, 2], [5, 5, 5], [3, 3, 3]], ["s3", "s1", "s2", taken])
        report = mirgraph.abandon(simulated)
    finally:
        with simulated.session(write=True) as session:
            session.run("DROP CONSTRAINT cap").consume()
    if refused == "name":
        pd.testing.assert_frame_equal(stored(simulated), table)
    else:
        assert "expression:pilot/mirna was partly overwritten" in report.notes[-1]
        assert "pilot" not in mirgraph.studies(simulated)["name"].tolist()


@given(st.lists(st.integers(0, 4), min_size=1, max_size=6), st.integers(0, 40), st.randoms())
def test_packed_cells_give_what_an_array_gives(heights, plain, random):
    whole = np.arange(3 * sum(heights)).astype(str).reshape(-1, 3)
    blocks = [pa.array(each.ravel(), pa.large_string()) for each in np.split(whole, np.cumsum(heights)[:-1])]
    rows, places = np.array(random.choices(range(len(whole)), k=len(whole)), int), np.array(random.sample(range(3), 2))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(packed, "PLAIN_CELLS", plain)
        assert packed.PackedCells(blocks, 3).take(rows, places).to_pylist() == whole[rows][:, places].ravel().tolist()


@pytest.mark.parametrize(("last", "first"), [("2,5", 1.234), ("2.5", 1234), ("7", "may be a decimal mark")])
def test_a_table_read_in_blocks_has_one_decimal_mark(last, first, tmp_path, monkeypatch):
    for module in (cells, grid):
        monkeypatch.setattr(module, "CHUNK_CELLS", 9)
    monkeypatch.setattr(packed, "PLAIN_CELLS", 9)
    rows = [f"hsa-miR-{n}\t{'1,234' if n == 1 else n}\t{last if n == 30 else 2 * n}" for n in range(1, 31)]
    (path := Path(tmp_path, "levels.tsv")).write_text("\n".join(["miRNA\ts1\ts2", *rows]))
    if isinstance(first, str):
        with pytest.raises(InputError, match=first):
            parse_study(path, scale="linear")
    else:
        values = parse_study(path, scale="linear")[0].mirnas.values
        assert values.iloc[0].tolist() == [first, *range(2, 31)] and values.iloc[1, -1] == 2.5


@pytest.mark.parametrize("staged", [False, True])
def test_a_reader_does_not_wait_while_a_study_is_written_and_sees_none_of_it(simulated, load, monkeypatch, staged):
    if staged:
        monkeypatch.setattr(store, "ONE_TRANSACTION", 0)
    before, seen, run = count(simulated, "(:Sample)"), [], store._run

    def read_meanwhile(tx, batch):
        run(tx, batch)
        if "mirna_values" in batch.rows.column_names:
            seen.append(reader.submit(mirgraph.query, other, "RETURN COUNT { (:Sample) }").result(30).iloc[0, 0])

    monkeypatch.setattr(store, "_run", read_meanwhile)
    with ThreadPoolExecutor(1) as reader, mirgraph.connect(simulated.home) as other:
        table, _ = load(np.eye(3))
    assert seen == [before]
    pd.testing.assert_frame_equal(stored(simulated), table)
    assert count(simulated, "(:MirgraphStaged)") == 0


def test_the_values_of_a_load_that_was_cut_off_are_dropped_by_the_next_reader(simulated, load, monkeypatch):
    before = snapshot(simulated)
    with monkeypatch.context() as patch, pytest.raises(AttributeError):
        patch.setattr(store, "ONE_TRANSACTION", 0)
        patch.delattr(steps.Step, "to_bytes")
        load(np.eye(3))
    assert count(simulated, "(:MirgraphStaged)") == 3
    mirgraph.studies(simulated)
    assert snapshot(simulated) == before
