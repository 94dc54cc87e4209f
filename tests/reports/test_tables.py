import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from mirgraph.reports import tables
from mirgraph.reports.tables import write_table


@pytest.fixture
def frame(monkeypatch):
    monkeypatch.setattr(tables, "ROWS_AT_ONCE", 2)
    return pd.DataFrame(
        {
            "=name": ["a", 'b\t"c"', "=1+1", "{=A1}", "<r>x</r>"],
            "score": [0.5, np.nan, np.inf, -np.inf, 1e-7],
            "rank": pd.array([1, None, 3, 4, 5], "Int64"),
            "stale": [True, False, False, False, True],
            "pmids": pd.array([[1, 2], [], None, [3], [4]], pd.ArrowDtype(pa.list_(pa.int64()))),
            "genes": [["x", "y"], [], ["@z"], {"k": 1}, np.array(["w"])],
        }
    )


def test_text_has_one_header_joined_lists_and_no_formula(frame, tmp_path):
    assert write_table(frame, tmp_path / "t.tsv").read_bytes().decode().split("\n") == [
        "'=name\tscore\trank\tstale\tpmids\tgenes",
        "a\t0.5\t1\tTrue\t1;2\tx;y",
        '"b\t""c"""\t\t\tFalse\t\t',
        "'=1+1\tinf\t3\tFalse\t\t'@z",
        "{=A1}\t-inf\t4\tFalse\t3\t{'k': 1}",
        "<r>x</r>\t1e-07\t5\tTrue\t4\tw",
        "",
    ]
    assert write_table(frame[:0], tmp_path / "t.csv").read_text() == "'=name,score,rank,stale,pmids,genes\n"


def test_a_workbook_keeps_numbers_as_numbers_and_formulas_as_text(frame, tmp_path):
    from python_calamine import load_workbook

    book = load_workbook(write_table(frame, tmp_path / "t.xlsx"))
    assert book.get_sheet_by_index(0, load_merged_cells=False).to_python() == [
        list(frame.columns),
        ["a", 0.5, 1, True, "1;2", "x;y"],
        ['b\t"c"', "", "", False, "", ""],
        ["=1+1", "inf", 3, False, "", "@z"],
        ["{=A1}", "-inf", 4, False, "3", "{'k': 1}"],
        ["<r>x</r>", 1e-7, 5, True, "4", "w"],
    ]
    assert [path.name for path in tmp_path.iterdir()] == ["t.xlsx"]
