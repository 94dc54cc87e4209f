import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirgraph.etl.names.diseases import MODEL_LABELLED, DiseaseNames, word_key
from mirgraph.etl.names.genes import GeneNames
from mirgraph.etl.names.mirna_syntax import gene_name, set_aside, spellings
from mirgraph.etl.names.mirnas import MiRNANames
from tests.support import library_of


@pytest.fixture(scope="module")
def real_names(reference):
    return library_of(mesh=[reference / "data/mirror/mesh/desc2024.xml.gz"]).resolver


HAIRPINS = pd.DataFrame(
    [
        ("MI0000001", "hsa-mir-21", "", ""),
        ("MI0000002", "hsa-mir-16-1", "MIPF0000001", "mir-15"),
        ("MI0000003", "hsa-mir-16-2", "MIPF0000001", "mir-15"),
        ("MI0000004", "hsa-mir-200a", "MIPF0000002", "mir-8"),
        ("MI0000005", "hsa-mir-200b", "MIPF0000002", "mir-8"),
        ("MI0000006", "hsa-mir-203a", "", ""),
        ("MI0000007", "hsa-let-7a-1", "", ""),
        ("MI0000008", "hsa-mir-548p", "", ""),
        ("MI0000009", "hsa-mir-548q", "", ""),
    ],
    columns=["accession", "name", "family", "family_name"],
)
MATURES = pd.DataFrame(
    [
        ("MIMAT0000001", "hsa-miR-21-5p", "MI0000001"),
        ("MIMAT0000002", "hsa-miR-21-3p", "MI0000001"),
        ("MIMAT0000003", "hsa-miR-16-5p", "MI0000002"),
        ("MIMAT0000004", "hsa-miR-16-1-3p", "MI0000002"),
        ("MIMAT0000005", "hsa-miR-548p", "MI0000008"),
    ],
    columns=["accession", "name", "hairpin"],
)
ALIASES = pd.DataFrame(
    [
        ("MIMAT0000001", "hsa-miR-21"),
        ("MIMAT0000002", "hsa-miR-21*"),
        ("MI0000006", "hsa-mir-203"),
        ("MI0000099", "hsa-mir-720"),
    ],
    columns=["accession", "name"],
)
MIRNAS = MiRNANames(HAIRPINS, MATURES, ALIASES)


@pytest.mark.parametrize(
    ("text", "name", "rule"),
    [
        ("hsa-mir-21", "hsa-mir-21", "hairpin name"),
        ("Hsa-mir-21", "hsa-mir-21", "hairpin name"),
        ("MIR21", "hsa-mir-21", "hairpin name"),
        ("hsa-mir-16", "hsa-mir-16", "name without locus"),
        ("MIRLET7A1", "hsa-let-7a-1", "hairpin name"),
        ("hsa-miR-21-5p", "hsa-miR-21-5p", "mature name"),
        ("has-miR-21-5p", "hsa-miR-21-5p", "mature name"),
        ("hsa\u2011miR\u201121\u20135p", "hsa-miR-21-5p", "mature name"),
        ("4040 : hsa-miR-21-5p", "hsa-miR-21-5p", "mature name"),
        ("hsa.miR.21.5p", "hsa-miR-21-5p", "mature name"),
        ("hsa-miR-548p", "hsa-miR-548p", "mature name"),
        ("miR-21", "hsa-miR-21-5p", "former name"),
        ("hsa_miR_21", "hsa-miR-21-5p", "former name"),
        ("[miR-21]", "hsa-miR-21-5p", "former name"),
        ("hsa-miR-21*", "hsa-miR-21-3p", "former name"),
        ("hsa-mir-203", "hsa-mir-203a", "former name"),
        ("mimat0000003", "hsa-miR-16-5p", "accession"),
        ("hsa-mir-200", "mir-8", "family name"),
        ("hsa-miR-21-5p+hsa-miR-21-3p", "hsa-mir-21", "merged probe of one miRNA"),
        ("hsa_miR_21_hsa_miR_16", None, "merged probe"),
        ("hsa-mir-548", None, "ambiguous"),
        ("hsa-mir-16-92", None, "not in miRBase"),
        ("miR-720", None, "withdrawn from miRBase"),
        ("mmu-miR-21", None, "not a human miRNA"),
        ("ebv-mir-bart11", None, "not a human miRNA"),
        ("14q32 cluster", None, "not a miRNA name"),
    ],
)
def test_mirna_dialects(text, name, rule):
    found = MIRNAS.resolve(text)
    assert (found.name, found.rule) == (name, rule)


def test_a_mature_is_never_guessed_between_arms():
    assert MIRNAS.mature("hsa-miR-16").candidates == ("hsa-miR-16-1-3p", "hsa-miR-16-5p")
    assert MIRNAS.mature("hsa-miR-548p-3p").id is None


def test_a_mistyped_mirna_gets_suggestions():
    assert MIRNAS.suggest("hsa-mir-2003a")[0] in ("hsa-mir-200a", "hsa-mir-203a")


@given(st.text(max_size=30) | st.from_regex(r"(hsa[-_])?mi[rR]-?\d{1,3}[a-c]?(-\d)?(-[35]p)?\*?", fullmatch=True))
def test_any_text_resolves_without_error_and_spellings_are_stable(text):
    MIRNAS.resolve(text)
    for spelling in spellings(text):
        assert spellings(spelling) == (spelling,)
        assert gene_name(gene_name(spelling)) == gene_name(spelling)


def test_control_and_viral_probes_are_told_apart():
    names = ["hsa-miR-21", "U6", "10901 : hsa_negative_control_6", "DarkCorner", "kshv-miR-K12-1", "hsa-miRPlus-A1015"]
    assert [set_aside(name) for name in names] == ["", *["control probe"] * 3, "viral probe", "not a miRNA name"]


ENTRIES = [
    ("MESH:D1", "Colonic Neoplasms", True),
    ("MESH:D1", "Cancer of Colon", False),
    ("MESH:D2", "Sjogren's Syndrome", True),
    ("MESH:D2", "SS", False),
    ("MESH:D3", "Scleroderma, Systemic", True),
    ("MESH:D3", "SS", False),
]
DISEASES = DiseaseNames(
    pd.DataFrame(
        [(key, name, word_key(name), top) for key, name, top in ENTRIES], columns=["id", "name", "key", "is_heading"]
    ),
    lambda: {
        word_key("Dry eye disease"): ["Sjogren's Syndrome"],
        word_key("Cancer of Colon"): ["Scleroderma, Systemic"],
    },
)


@pytest.mark.parametrize(
    ("text", "key", "rule"),
    [
        ("colonic neoplasms ", "MESH:D1", "heading"),
        ("d1", "MESH:D1", "id"),
        ("Cancer of Colon", "MESH:D1", "entry term"),
        ("Systemic Scleroderma", "MESH:D3", "heading, reworded"),
        ("Sjögren syndrome", "MESH:D2", "heading, reworded"),
        ("Colonic Neoplasms [unspecific]", "MESH:D1", "heading, without its qualifier"),
        ("cancer of colon (CC)", "MESH:D1", "entry term, without its qualifier"),
        ("Carcinoma, Colon", "MESH:D1", "model-labelled table"),
        ("Dry Eye Disease", "MESH:D2", "HMDD's mesh_name"),
        ("SS", None, "ambiguous"),
        ("Colonic Neoplasma", None, "not a MeSH disease"),
    ],
)
def test_disease_rules(text, key, rule):
    found = DISEASES.resolve(text)
    assert (found.id, found.rule) == (key, rule)


@pytest.mark.parametrize(
    ("text", "heading"),
    [
        ("Leukemia (AML)", "Leukemia, Myeloid, Acute"),
        ("Diabetes Mellitus (T1DM)", "Diabetes Mellitus, Type 1"),
        ("Diabetes Mellitus (type 2)", "Diabetes Mellitus, Type 2"),
        ("lung cancer (NSCLC)", "Carcinoma, Non-Small-Cell Lung"),
        ("Hepatocellular carcinoma (HCC)", "Carcinoma, Hepatocellular"),
        ("Alzheimer's disease (AD)", "Alzheimer Disease"),
        ("Heart Failure (HF)", "Heart Failure"),
        ("Heart Failure (HFpEF)", "Heart Failure, Diastolic"),
        ("Leukemia (ALL)", "Precursor Cell Lymphoblastic Leukemia-Lymphoma"),
        ("Hepatitis (HBV)", "Hepatitis B"),
        ("Hepatitis (HDV)", None),
        ("Pancreatitis (severe)", None),
        ("Asthma (AML)", None),
    ],
)
def test_words_in_brackets_are_dropped_only_if_they_repeat_the_name(text, heading, real_names):
    assert real_names.disease(text).name == heading


def test_usual_abbreviations_resolve_in_any_case_and_an_ambiguous_one_lists_its_meanings(real_names):
    assert all(real_names.disease(text).id for text in ("NSCLC", "hcc", "CRC", "AML", "als", "TNBC", "T1DM", "COPD"))
    assert real_names.disease("AD").candidates == ("Alzheimer Disease", "Dermatitis, Atopic")


def test_a_mistyped_disease_gets_suggestions():
    assert DISEASES.suggest("Colonic Neoplasma") == ["Colonic Neoplasms"]


def test_every_model_labelled_name_leads_to_a_real_heading(real_names):
    headings = [line.split("\t")[1] for line in MODEL_LABELLED.read_text().splitlines() if not line.startswith("#")]
    assert {real_names.disease(heading).rule for heading in headings} == {"heading"}


GENES = GeneNames(
    pd.DataFrame(
        [
            ("HGNC:1", "TP53", "7157", "ENSG00000141510", "", "P53|LFS1", "P04637", "", ""),
            ("HGNC:2", "NEW", "2", "", "TP53|OLD", "NA|BOTH", "", "", ""),
            ("HGNC:3", "OTHER", "40057", "", "", "OLD|BOTH", "", "", ""),
        ],
        columns=["hgnc_id", "symbol", "entrez", "ensembl", "previous", "aliases", "uniprot", "locus_type", "reason"],
    )
)


@pytest.mark.parametrize(
    ("text", "symbol"),
    [
        *[
            (text, "TP53")
            for text in ("tp53", "7157", "7157.0", "NCBIGene:7157", "ENSG00000141510.17", "NEW|7157", "p53")
        ],
        ("OLD", "NEW"),
        ("NA", "NEW"),
        ("BOTH", None),
        ("1-Mar", None),
    ],
)
def test_gene_rules(text, symbol):
    assert GENES.resolve(text).name == symbol


def test_a_date_serial_among_symbols_is_no_entrez_id():
    assert GENES.by_symbol("40057").id is None
