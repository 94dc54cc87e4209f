"""Published studies, as their authors and portals wrote them."""

import pytest

from mirgraph.api.etl.measurements import parse_cohort, parse_study
from mirgraph.etl.names.mirna_columns import is_mirna_name
from mirgraph.etl.registry import get_source


@pytest.mark.parametrize(
    ("name", "shape", "scale", "group", "cases"),
    [
        ("liver_tissue_varghese", (32, 2195), "linear", "HCC", 16),
        ("oral_tissue_desarkar2014", (36, 583), "ct", "tumour", 18),
        ("colorectal_tissue_hoye2022", (268, 884), "linear", None, 268),
        ("alzheimer_blood_GSE46579", (70, 452), "linear", "AD", 48),
        ("alzheimer_brain_zenodo11185109", (33, 1470), "linear", "AD", 27),
        ("copd_ild_lung_LGRC", (351, 693), "linear", "COPD", 145),
        ("friedreich_plasma_GSE105052", (42, 896), "linear", "patient", 25),
        ("rectal_serum_sievanen2023", (155, 1349), "linear", "SRME", 24),
    ],
)
def test_a_case_control_study_loads_with_its_sheet_and_no_option(name, shape, scale, group, cases, reference):
    study, _ = parse_study(reference / "data/studies/case-control" / name)
    assert (study.mirnas.values.shape, study.mirnas.scale) == (shape, scale)
    assert (study.samples["group"] == group if group else study.samples["group"].notna()).sum() == cases
    assert all(is_mirna_name(feature.partition(" (")[0]) for feature in study.mirnas.values)


@pytest.mark.parametrize(
    ("name", "shape", "scale"),
    [
        ("GSE108395_series_matrix.txt.gz", (233, 800), "linear"),
        ("GSE41922_non-normalized.txt", (54, 278), "ct"),
        ("GSE58606_tissue_dataset.csv.gz", (133, 1894), "log"),
        ("GSE74190_family.soft.gz", (136, 723), "log"),
    ],
)
def test_a_geo_series_keeps_its_human_mirnas_only(name, shape, scale, reference):
    assay = parse_study(reference / "data/studies/geo" / name)[0].mirnas
    assert (assay.values.shape, assay.scale) == (shape, scale)


def test_an_affymetrix_array_of_all_species_keeps_the_human_probes(reference):
    assay = parse_study(reference / "data/studies/geo/GSE167630_series_matrix.txt.gz")[0].mirnas
    assert assay.scale == "log" and assay.values.columns.str.match("(hp_|v11_)?hsa-").all()
    assert {"hsa-miR-21_st", "hp_hsa-mir-21_st"} <= set(assay.values)


def test_a_paired_study_loads_as_a_cohort_with_two_visits_a_patient(reference):
    cohort, _ = parse_cohort(reference / "data/studies/case-control/oral_tissue_desarkar2014")
    assert cohort.patients.value_counts().tolist() == [2] * 18 and cohort.scale == "ct"


def test_each_atlas_takes_its_own_sample_sheet_only(reference):
    parsed = get_source("atlas").parse(sorted((reference / "data/formats/atlas").iterdir()))
    described = {each.name: set(each.tables["characteristics"]["key"]) for each in parsed}
    assert "CellType" in described["microRNAome_counts"] and "Tissue" not in described["microRNAome_counts"]
    assert described["miRNATissueAtlas2_counts"] == set()
