"""Result tables as limma, edgeR and DESeq2 write them, and TCGA's files."""

import pandas as pd
import pytest

from mirgraph.errors import InputError
from mirgraph.etl.sources import comparison, tcga
from tests.simulated_tcga import reads, xena_files

TABLES = {
    "limma": '"logFC" "AveExpr" "t" "P.Value" "adj.P.Val" "B"\n"hsa-miR-21-5p" 2 9 4 6.3e-05 0.00013 3\n'
    '"hsa-miR-1-3p" -1 5 -2 0.0455 0.0455 -1\n',
    "edgeR": ",logFC,logCPM,F,PValue,FDR\nhsa-miR-21-5p,2,9,16,6.3e-05,0.00013\nhsa-miR-1-3p,-1,5,4,0.0455,0.0455\n",
    "exact": "logFC\tlogCPM\tPValue\nhsa-miR-21-5p\t2\t9\t6.3e-05\nhsa-miR-1-3p\t-1\t5\t0.0455\n",
    "DESeq2": ";baseMean;log2FoldChange;lfcSE;stat;pvalue;padj\nhsa-miR-21-5p;90,5;2;0,5;4;6,3e-05;0,00013\n"
    "hsa-miR-1-3p;5,5;-1;0,5;-2;0,0455;0,0455\nhsa-miR-9-5p;0;NA;NA;NA;NA;NA\n",
}


def rows_of(text, tmp_path, **options):
    (tmp_path / "result.txt").write_text(text)
    return comparison.parse([tmp_path / "result.txt"], **options)[0].tables["rows"].set_index("feature")


@pytest.mark.parametrize("program", TABLES)
def test_each_programs_table_gives_the_same_changes_and_errors(program, tmp_path):
    rows = rows_of(TABLES[program], tmp_path)
    kept = rows[rows["reason"] == ""]
    assert kept["log2_fold_change"].to_dict() == {"hsa-miR-21-5p": 2, "hsa-miR-1-3p": -1}
    assert [*kept["se"], *kept["fdr"]] == pytest.approx([0.5, 0.5, 0.00013, 0.0455], rel=0.04)
    assert rows_of(TABLES[program], tmp_path, reverse=True)["log2_fold_change"].iloc[0] == -2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("miRNA,FoldChange,p\nhsa-miR-21-5p,4,0.01\nhsa-miR-1-3p,0.5,0.2\n", "no column of log2 fold changes"),
        ("miRNA,logFC,p\nhsa-miR-21-5p,4,0.1\nhsa-miR-1-3p,(1.5),0.2\n", r"line 3, column 'logFC': '\(1.5\)' is not"),
        ("miRNA,logFC\nhsa-miR-21-5p,4\nhsa-miR-1-3p,1\n", "neither p-values nor standard errors"),
        ("miRNA,logFC,p\nhsa-miR-21-5p,4,0.1\nhsa-miR-1-3p,1,7\n", "line 3: 7 cannot be a value of p"),
    ],
)
def test_a_table_that_cannot_be_read_rightly_is_refused(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        rows_of(text, tmp_path)


def test_a_row_of_totals_changes_no_level(tmp_path):
    plain, summed = (rows_of(TABLES["DESeq2"] + more, tmp_path) for more in ("", "Total;96;1;1;2;1,04;1,05\n"))
    pd.testing.assert_frame_equal(summed.drop("Total"), plain)
    assert summed["reason"]["Total"] == "not a miRNA"


def parsed_tcga(files, tmp_path):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return {each.details["group"]: each for each in tcga.parse([tmp_path / name for name in files])}


def test_xenas_table_is_split_by_cancer_and_only_one_with_normals_is_compared(tmp_path):
    studies = parsed_tcga(xena_files(), tmp_path)
    assert {name: len(each.tables["samples"]) for name, each in studies.items()} == {"TCGA-COAD": 12, "TCGA-READ": 6}
    assert studies["TCGA-COAD"].details["contrast"]["disease"] == "Colonic Neoplasms"
    assert "contrast" not in studies["TCGA-READ"].details
    items = studies["TCGA-READ"].tables["characteristics"].to_numpy().tolist()
    assert ["TCGA-Z2-S001-01", "OS.time", "700"] in items


def test_counts_are_compared_allowing_for_the_sequencer(tmp_path):
    table = reads("COAD")
    sheet = pd.DataFrame({"column": table.columns, "machine": ["GA"] * 2 + ["HiSeq"] * 10})
    files = {"COAD.counts.tsv": table.to_csv(sep="\t"), "samples.tsv": sheet.to_csv(sep="\t", index=False)}
    assert parsed_tcga(files, tmp_path)["TCGA-COAD"].details["contrast"]["adjust"] == ["machine"]
    with pytest.raises(InputError, match="which cancer"):
        parsed_tcga({"read_counts.tsv": table.to_csv(sep="\t")}, tmp_path)
