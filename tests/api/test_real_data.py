"""The real files. Expected counts are derived here with plain pandas, or pinned from the publishers' own figures."""

import gzip
import io
import re

import pandas as pd
import pytest

import mirgraph
from mirgraph.api.common.names import Names
from mirgraph.api.etl.measurements import parse_cohort, parse_study
from mirgraph.errors import InputError
from mirgraph.etl.registry import get_source
from mirgraph.graph.queries import examples, named_queries
from tests.support import count


@pytest.fixture
def data(reference):
    return reference / "data"


def test_rows_read_are_the_files_rows_and_all_are_accounted_for(real):
    table = mirgraph.sources(real).dropna(subset="rows").set_index(["source", "dataset"])
    assert (table["rows"] == table[["kept", "merged", "rejected"]].sum(axis=1)).all()
    published = {
        ("mesh", "ontology"): 30_764,
        ("hmdd", "v3"): 35_547,
        ("atlas", "miRmine-tissues"): 2_822,
        ("hgnc", "genes"): 43_882,
        ("go", "ontology"): 47_347,
        ("goa", "human"): 475_402,
        ("mirtarbase", "MTI"): 410_620,
        ("targetscan", "human"): 109_556,
        ("doid", "ontology"): 11_454,
        ("diseases", "knowledge"): 7_608,
        ("diseases", "experiments"): 30_470,
    }
    assert table["rows"][list(published)].to_dict() == published


def test_vocabularies_are_whole(real, data):
    assert [count(real, pattern) for pattern in ("(:Hairpin)", "(:MatureMiRNA)", "(:Gene)")] == [1917, 2656, 43882]
    assert count(real, "(h:Hairpin) WHERE h.chromosome IS NULL") == 4
    assert count(real, "(d:Disease) WHERE any(n IN d.tree_numbers WHERE n STARTS WITH 'C')") == 5032
    assert count(real, "(:Disease {name: 'Schizophrenia', mapped: true})") == 1
    assert real.rows("MATCH (m:MatureMiRNA {name: 'hsa-miR-21-5p'}) RETURN m.sequence") == [("UAGCUUAUCAGACUGAUGUUGA",)]
    text = gzip.decompress((data / "mirror/go/go.obo.gz").read_bytes()).decode().split("[Typedef]")[0]
    assert count(real, "(:GOTerm)") == text.count("[Term]") - text.count("is_obsolete: true")
    assert count(real, "(:GOTerm)-[:IS_A]->()") == text.count("\nis_a: ")
    assert count(real, "()-[:PART_OF]->()") == text.count("\nrelationship: part_of ") - 1090


def test_every_hmdd_row_is_kept_and_the_coverage_targets_are_met(real, data):
    rows = pd.read_excel(data / "mirror/hmdd/alldata_v3.2.xlsx", engine="calamine").map(
        lambda x: " ".join(str(x).split())
    )
    assert count(real, "(:Evidence {dataset: 'hmdd:v3'})") == len(rows.drop_duplicates())
    resolver = Names(real).resolver
    assert rows["disease"].map(lambda name: bool(resolver.disease(name).id)).mean() >= 0.96
    assert rows["mir"].map(lambda name: bool(resolver.mirna(name).id)).mean() >= 0.99
    (old,) = get_source("hmdd").parse([data / "formats/hmdd/hmdd_v2.txt.gz"])
    assert len(old.tables["rows"]) == 10_381
    assert old.tables["rows"]["disease"].map(lambda name: bool(resolver.disease(name).id)).mean() >= 0.99


def test_targets_and_annotations_match_a_plain_join(real, data):
    rows = pd.read_csv(data / "mirror/mirtarbase/hsa_MTI.csv.gz")
    rows = rows[(rows["miRNA"] == "hsa-miR-21-5p") & (rows["Support Type"] == "Functional MTI")]
    found = mirgraph.mirna_targets(real, "hsa-miR-21-5p", evidence="strong").table
    assert set(found["gene_id"]) == {f"NCBIGene:{key:.0f}" for key in rows["Target Gene (Entrez Gene ID)"]}
    gaf = pd.read_csv(data / "mirror/goa/goa_human.gaf.gz", sep="\t", comment="!", header=None, usecols=[2, 3, 4])
    own = gaf[gaf[2] == "TP53"]
    assert (
        count(real, "(:Gene {symbol: 'TP53'})-[:ANNOTATED_WITH]->()")
        == own[4][own[3].fillna("").str[:3] != "NOT"].nunique()
    )
    assert count(real, "()-[:IMPLICATED_IN]->(:Disease {name: 'Colorectal Neoplasms'})") > 10


def test_the_main_job_and_the_named_queries_run(real, cli):
    assert cli("score", "--method", "fmsm", "--disease", "colon cancer", "--disease", "colorectal cancer").code == 0
    table = pd.read_csv(io.StringIO(cli("top", "colon cancer", "--format", "tsv").out), sep="\t")
    assert table["disease_id"].tolist() == ["MESH:D003110"] * 20
    values = examples(simulated=False) | {"method": "fmsm", "disease": "colorectal cancer", "mirna": "miR-17"}
    empty = {
        name
        for name, query in named_queries().items()
        if mirgraph.query(real, name, {key: values[key] for key in query.parameters}).empty
    }
    assert empty <= {
        "specific-candidates",
        "methods-agree",
        "confirmed-candidates",
        "mirna-changes",
        "mirna-candidates",
        "patient-biology",
        "similar-patients",
    }


FORMATS = {
    "associations/AllEntries_first_lines.txt": ("associations", None),
    "associations/dbDEMC_pairs.txt": ("associations", None),
    "associations/mir2dis_2009.txt": ("associations", None),
    "atlas/miRmine-info.txt": ("atlas", "together with its atlas"),
    "diseases/human_disease_textmining_first_rows.tsv": ("diseases", "not a gene in HGNC"),
    "diseases/integrated_2015.tsv.gz": ("diseases", None),
    "doid/DO_cancer_slim.obo": ("doid", None),
    "doid/doid_2016-01-15.obo.gz": ("doid", None),
    "go/goslim_generic.obo": ("go", None),
    "go/mouse_gaf22_excerpt.gaf": ("goa", "not human"),
    "hmdd/HMDD3_causal_info.csv.gz": ("hmdd", None),
    "hmdd/alldata_v4_first_lines.txt": ("hmdd", None),
    "hmdd/hmdd_v2.txt.gz": ("hmdd", None),
    "hmdd/v4_disease_names.txt": ("hmdd", "not an HMDD table"),
    "hmdd/v4_mirna_names.txt": ("hmdd", "not an HMDD table"),
    "kegg/KEGG_2021_Human.txt": ("pathways", None),
    "kegg/hsa04110.png": ("pathways", "not a text file"),
    "kegg/hsa04110.xml": ("pathways", None),
    "kegg/hsa05210.xml": ("pathways", None),
    "mesh/desc2015_cut_off.xml": ("mesh", "cut off"),
    "mesh/desc2015_first_records.xml": ("mesh", "not a disease"),
    "mesh/mtrees2019.bin.gz": ("mesh", None),
    "mirbase/mature.fa.gz": ("mirbase", "Load miRNA.dat"),
    "targets/hsa_MTI_v7_five_columns.csv.gz": ("mirtarbase", None),
    "targets/miRTarBase_SE_WR.csv.gz": ("mirtarbase", None),
    "targets/miRecords_v4.tsv.gz": ("mirecords", None),
}


@pytest.mark.parametrize("name", FORMATS)
def test_other_releases_and_layouts_link_or_are_refused_for_a_good_reason(name, real, data):
    from mirgraph.etl.library import Library
    from mirgraph.graph.catalog import DataSet

    source, refusal = get_source(FORMATS[name][0]), FORMATS[name][1]
    options = {"name": "other", "use": "validation"} if source.name == "associations" else {}
    try:
        (parsed,) = source.parse([data / "formats" / name], **options)
    except InputError as error:
        assert refusal and re.search(refusal, str(error))
        return
    dataset, loaded = DataSet(source.name, parsed.name, details=parsed.details), Names(real).library
    library = Library({**loaded.catalog, dataset.id: dataset}, loaded._stored, {dataset.id: parsed.tables})
    ledger = source.layer.build([dataset], library).ledgers[dataset.id]
    assert ledger.read == ledger.kept + ledger.merged + len(ledger.rejected)
    if refusal:
        assert ledger.kept == 0 and refusal in ledger.rejected["reason"].iloc[0]
    else:
        usable = ledger.rejected[
            ~ledger.rejected["reason"].astype(str).str.contains("not human|obsolete|not a disease")
        ]
        assert ledger.kept > 0 and len(usable) < 0.1 * ledger.read


@pytest.mark.parametrize(
    ("files", "samples", "features", "scale"),
    [
        (["GSE68951_series_matrix.txt.gz"], 215, 1205, "log"),
        (["GSE74190_family.soft.gz"], 136, 821 - 76 - 22, "log"),
        (["GSE41655_new_exprSet.csv", "GSE41655_meta.csv"], 44, 851, "log"),
        (["GSE41922_non-normalized.txt"], 54, 278, "ct"),
        (["GSE58606_tissue_dataset.csv.gz"], 133, 1894, "log"),
    ],
)
def test_geo_series(files, samples, features, scale, data):
    study, _ = parse_study([data / "studies/geo" / name for name in files])
    assert (*study.mirnas.values.shape, study.mirnas.scale) == (samples, features, scale)
    if "GSE68951" in files[0]:
        assert study.samples["patient"].nunique() == 26 + 12


def test_a_series_with_an_empty_table_is_refused(data):
    with pytest.raises(InputError, match="supplementary"):
        parse_study(data / "studies/geo/GSE314577_series_matrix.txt.gz")


def test_tcga_tables_give_315_pairs(data):
    pairs = 0
    for tissue in ("ACC", "CHOL", "DLBC", "STAD", "UCS", "UVM"):
        study, _ = parse_study(sorted((data / "studies/tcga").glob(f"{tissue}.*")))
        pairs += len(study.mirnas.values.index.intersection(study.genes.values.index))
    assert pairs == 315


def test_gdc_files_are_read_per_million(data):
    (hairpins,), (isoforms,) = (list((data / "formats/gdc").glob(f"*.{kind}.*")) for kind in ("mirnas", "isoforms"))
    assert parse_study(hairpins)[0].mirnas.values.sum(axis=None) == pytest.approx(1e6, rel=1e-4)
    assert 0.97e6 < parse_study(isoforms)[0].mirnas.values.sum(axis=None) < 1e6
    assert parse_study(data / "formats/gdc/star_gene_counts_format_test_set_1.final.tsv.gz")[0].genes.unit == "TPM"


def test_cohorts(data):
    beijing, _ = parse_cohort(sorted((data / "studies/cohorts").glob("beijing*")))
    assert (beijing.patients.nunique(), len(beijing.items), beijing.visit_column) == (120, 240, "WD")
    elias, _ = parse_cohort(data / "studies/cohorts/Elias2017.csv")
    assert elias.items["Class"].value_counts().to_dict() == {"Cancer": 98, "Control": 81} and len(elias.mirnas) == 192
