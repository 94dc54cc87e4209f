"""From a user's words to groups, and the checks of the samples. No graph is needed."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mirgraph.algorithms.comparison.checks import haemolysis
from mirgraph.algorithms.comparison.levels import log2_levels
from mirgraph.algorithms.measurements import Assay, Study
from mirgraph.errors import InputError
from mirgraph.etl.comparing import Contrast, compare_study
from mirgraph.etl.simulation.case_control import counts
from mirgraph.etl.simulation.world import World
from tests.support import library_of

READS = counts(World(), "Colonic Neoplasms", "test", 8).T.astype(float).sort_index()
GROUPS = READS.index.str[0].map({"T": "colon tumour", "N": "adjacent normal"})
NUMBERS = READS.index.str[1:]


def compared(reads=READS, owners=None, about=(), **asked):
    samples = pd.DataFrame({"patient": owners, "source name": GROUPS + ", " + NUMBERS, **dict(about)}, reads.index)
    study = Study("s", samples.astype("str"), Assay(reads, reads.columns.to_series(), "linear"))
    contrast = Contrast(**{"by": "Source_Name", "case": ["*TUMOUR*"], "control": ["*normal*"], **asked})
    return compare_study(study, contrast, library_of().resolver)


def test_groups_are_picked_by_pattern_and_paired_by_patient_or_by_the_number_in_a_name():
    by_patient, by_number = compared(owners=NUMBERS), compared(pair="source name")
    assert by_patient.method.endswith("8 pairs") and "pairs" not in compared().method
    pd.testing.assert_frame_equal(by_number.found.table, by_patient.found.table)


def test_samples_are_filtered_and_those_with_no_covariate_are_counted():
    found = compared(about={"age": [None, *range(50, 65)]}, where=["sample!=T08"], adjust=["AGE"])
    assert len(found.found.is_case) == 14 and "Left out, with no age: 1 sample (N01)." in found.notes


@pytest.mark.parametrize(
    ("title", "asked", "units"),
    [
        (lambda n: f"blood-P{n // 2}-batch{n % 3}-rep{n % 2 + 1}", {}, 8),
        (lambda n: f"blood-P{n // 2}-rep{n % 2 + 1}", {"patient": "sample"}, 16),
        (lambda n: f"{'control' if n < 8 else 'tumour'}_rep{n}", {}, 16),
    ],
)
def test_repeats_that_only_a_title_tells_are_merged(title, asked, units):
    assert len(compared(about={"title": map(title, range(16))}, **asked).found.is_case) == units


def test_a_batch_that_decides_the_class_is_refused_although_nobody_named_it():
    with pytest.raises(InputError, match="wholly confounded with Flow cell"):
        compared(about={"Flow cell": READS.index.str[0]})
    assert len(compared(about={"Flow cell": READS.index.str[0]}, ignore=["flow cell"]).found.table) > 100


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"by": "class"}, "no characteristic 'class'. They have: source name"),
        ({"case": ["tumour"]}, r"write '\*tumour\*'"),
        ({"case": ["*"]}, "both match"),
        ({"where": ["source name"]}, "KEY=VALUE"),
    ],
)
def test_a_slip_gets_its_remedy(asked, message):
    with pytest.raises(InputError, match=message):
        compared(**asked)


def test_failed_and_small_libraries_and_outliers_are_named():
    reads = READS.copy()
    reads.loc["T01"] //= 500
    reads.loc["T02"] //= 20
    reads.loc["N03"] = np.random.default_rng(0).permutation(reads.loc["N03"])
    flags = compared(reads).samples["flags"]
    assert flags[flags.map(bool)].to_dict() == {
        "N03": ["unlike its group, but kept"],
        "T01": ["left out, with under 1% of the usual reads"],
        "T02": ["small library"],
    }


def test_real_serum_is_flagged_once_red_cells_are_mixed_in(reference):
    def table(path):
        return pd.read_csv(reference / "data" / path, sep="\t", index_col=0)

    serum = table("studies/case-control/rectal_serum_sievanen2023/matrix.tsv.gz").T[:20].rename(columns=str.lower)
    kinds = table("formats/atlas/microRNAome_samples.tsv.gz")["CellType"]
    atlas = table("formats/atlas/microRNAome_counts.tsv.gz").rename(index=str.lower)
    red = atlas[atlas.columns.intersection(kinds.index[kinds == "Red_blood_cell"])].sum(axis=1)
    red = red.groupby(level=0).max().reindex(serum.columns, fill_value=0)
    mixed = serum.astype(float)
    mixed[:3] += np.outer(4 * serum[:3].sum(axis=1), red / red.sum()).round()
    assay = Assay(mixed, mixed.columns.to_series(), "linear")
    found, clean = (haemolysis(log2_levels(replace(assay, values=each)), assay.ids) for each in (mixed, serum))
    assert ((found["score"] - clean["score"]) > 1).tolist() == [True] * 3 + [False] * 17
    assert found["high"][:3].sum() >= 2 and not clean["high"][:3].any() and clean["high"].sum() <= 1
