"""The declared schema. Labels, types and property names in Cypher come from here, never from users' text.

Each node that mirgraph makes has two more properties. KEY is unique within its label, and marks the node as
mirgraph's, so other people's nodes with the same label are never touched. PART names the part of the graph
that is rebuilt or removed together.
"""

import json
from collections.abc import Mapping
from enum import IntEnum

import pyarrow as pa

from mirgraph.graph.kinds import EdgeKind, Look, NodeKind

SCHEMA_VERSION = 3
KEY, PART = "mirgraph_key", "mirgraph_part"
EXTRA = "extra"

TEXT, INT, REAL, FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()
TEXTS, INTS, REALS = pa.list_(TEXT), pa.list_(INT), pa.list_(REAL)


class Residue(IntEnum):
    """Whether the store's files may still hold patient data that was deleted, and when they are to be erased."""

    NONE = 0
    BEFORE_DUMP = 1
    DUE = 2


MIRNA = NodeKind(
    "MiRNA",
    "name",
    dict(name=TEXT, mapped=FLAG, bona_fide=FLAG, guide_arm=TEXT),
    public=True,
    indexed=("name",),
    look=Look("#CFD8E6", 90),
    category="Gene",
)
_NAMED = dict(accession=TEXT, name=TEXT, sequence=TEXT, former_names=TEXTS, later_names=TEXTS, mirgenedb_names=TEXTS)
HAIRPIN = NodeKind(
    "Hairpin",
    "accession",
    dict(**_NAMED, chromosome=TEXT, start=INT, end=INT, strand=TEXT),
    public=True,
    look=Look("#A6CEE3", 40),
    category="NoncodingRNAProduct",
)
MATURE = NodeKind(
    "MatureMiRNA",
    "accession",
    dict(**_NAMED, guide=FLAG),
    public=True,
    indexed=("name",),
    look=Look("#56B4E9", 80),
    category="MicroRNA",
)
FAMILY = NodeKind(
    "Family", "accession", dict(accession=TEXT, name=TEXT), public=True, look=Look("#8E6BBF", 60), category="GeneFamily"
)
DISEASE = NodeKind(
    "Disease",
    "id",
    dict(id=TEXT, name=TEXT, mapped=FLAG, tree_numbers=TEXTS, synonyms=TEXTS),
    public=True,
    indexed=("id", "name"),
    look=Look("#3A4250", 95),
    category="Disease",
)
EVIDENCE = NodeKind(
    "Evidence",
    "key",
    dict(
        source=TEXT,
        dataset=TEXT,
        pmid=INT,
        category=TEXT,
        description=TEXT,
        causal=FLAG,
        validation=FLAG,
        mirna_as_written=TEXT,
        disease_as_written=TEXT,
    ),
    immutable=True,
    public=True,
    title="pmid",
    look=Look("#BBBBBB", 35),
)
ATLAS = NodeKind(
    "Atlas",
    "name",
    dict(name=TEXT, samples=TEXTS, tissues=TEXTS, materials=TEXTS),
    public=True,
    look=Look("#882255", 65),
)
GENE = NodeKind(
    "Gene",
    "id",
    dict(id=TEXT, symbol=TEXT, name=TEXT, hgnc_id=TEXT, ensembl_id=TEXT, locus_type=TEXT, aliases=TEXTS),
    public=True,
    title="symbol",
    indexed=("id", "symbol"),
    look=Look("#009E73"),
    category="Gene",
)
GO_TERM = NodeKind(
    "GOTerm",
    "id",
    dict(id=TEXT, name=TEXT, namespace=TEXT),
    public=True,
    look=Look("#9BD3AE"),
    category="BiologicalEntity",
)
PATHWAY = NodeKind(
    "Pathway",
    "key",
    dict(id=TEXT, name=TEXT, library=TEXT, layout=TEXT),
    public=True,
    look=Look("#F0E442", 65),
    category="Pathway",
)
STUDY = NodeKind(
    "Study",
    "name",
    dict(
        name=TEXT,
        title=TEXT,
        predicted=FLAG,
        mirna_features=TEXTS,
        mirna_ids=TEXTS,
        mirna_scale=TEXT,
        mirna_unit=TEXT,
        gene_features=TEXTS,
        gene_ids=TEXTS,
        gene_scale=TEXT,
        gene_unit=TEXT,
    ),
    large=True,
    look=Look("#882255", 65),
    category="Study",
)
COHORT = NodeKind(
    "Cohort",
    "name",
    dict(name=TEXT, items=TEXTS, numeric_items=TEXTS, mirna_features=TEXTS, mirna_ids=TEXTS, mirna_unit=TEXT),
    look=Look("#882255", 65),
    category="Cohort",
)
PATIENT = NodeKind("Patient", "key", dict(name=TEXT), open=True, person=True, look=Look("#CC79A7", 40), category="Case")
SAMPLE = NodeKind(
    "Sample",
    "key",
    dict(name=TEXT, mirna_values=REALS, gene_values=REALS),
    open=True,
    large=True,
    arrays=("mirna_values", "gene_values"),
    person=True,
    look=Look("#E8C1D7", 35),
    category="MaterialSample",
)
VISIT = NodeKind(
    "Visit",
    "key",
    dict(name=TEXT, number=INT, mirna_values=REALS, censored=TEXTS),
    open=True,
    person=True,
    title="number",
    look=Look("#E8C1D7", 25),
)
COMPARISON = NodeKind(
    "Comparison",
    "name",
    dict(
        name=TEXT,
        material=TEXT,
        cases=INT,
        controls=INT,
        patients=INT,
        study=TEXT,
        method=TEXT,
        sequenced=FLAG,
        samples=INTS,
        weights=REALS,
    ),
    look=Look("#44AA99", 80),
)
RUN = NodeKind(
    "Run",
    "id",
    dict(
        id=TEXT,
        method=TEXT,
        context=TEXT,
        parameters=TEXT,
        seed=INT,
        version=TEXT,
        time=TEXT,
        sources=TEXTS,
        datasets=TEXTS,
        inputs=TEXT,
        diseases=TEXTS,
        written=INT,
    ),
    title="method",
    look=Look("#555555", 40),
)
DATASET = NodeKind(
    "DataSet",
    "id",
    dict(
        id=TEXT,
        source=TEXT,
        name=TEXT,
        release=TEXT,
        licence=TEXT,
        files=TEXTS,
        file_checksums=TEXTS,
        request=TEXT,
        checksum=TEXT,
        details=TEXT,
        rows=INT,
        kept=INT,
        merged=INT,
        rejected=INT,
    ),
    title="id",
    look=Look("#555555"),
)
NAME = NodeKind(
    "MirgraphName",
    "key",
    dict(kind=TEXT, name=TEXT, arm=TEXT, keys=TEXTS),
    public=True,
    searched=("kind", "keys"),
)
STORED = NodeKind("MirgraphData", "key", dict(bytes=pa.binary()), immutable=True, large=True)

_PREDICTED = "#E69F00"
HAS_HAIRPIN = EdgeKind(MIRNA, "HAS_HAIRPIN", HAIRPIN, predicate="has_gene_product", source="mirbase")
HAS_MATURE = EdgeKind(MIRNA, "HAS_MATURE", MATURE, predicate="has_gene_product", source="mirbase")
YIELDS = EdgeKind(HAIRPIN, "YIELDS", MATURE, predicate="derives_into", source="mirbase")
IN_FAMILY = EdgeKind(MIRNA, "IN_FAMILY", FAMILY, predicate="member_of", source="mirbase")
DISEASE_IS_A = EdgeKind(DISEASE, "IS_A", DISEASE, by_start=True, predicate="subclass_of", source="mesh")
_PAIR = dict(sources=TEXTS, datasets=TEXTS, pmids=INTS, causal=FLAG)
_OF_CONDITION = "gene_associated_with_condition"
ASSOCIATED_WITH = EdgeKind(MIRNA, "ASSOCIATED_WITH", DISEASE, _PAIR, colour="#332288", predicate=_OF_CONDITION)
CONFIRMED_FOR = EdgeKind(MIRNA, "CONFIRMED_FOR", DISEASE, _PAIR, colour="#009E73", predicate=_OF_CONDITION)
HAS_EVIDENCE = EdgeKind(MIRNA, "HAS_EVIDENCE", EVIDENCE)
FAMILY_HAS_EVIDENCE = EdgeKind(FAMILY, "HAS_EVIDENCE", EVIDENCE)
SUPPORTS = EdgeKind(EVIDENCE, "SUPPORTS", DISEASE)
PROFILES = EdgeKind(ATLAS, "PROFILES", MIRNA, dict(values=REALS))
PROFILES_ARM = EdgeKind(ATLAS, "PROFILES_ARM", MATURE, dict(rpm=REALS))
GO_IS_A = EdgeKind(GO_TERM, "IS_A", GO_TERM, predicate="subclass_of", source="go")
PART_OF = EdgeKind(GO_TERM, "PART_OF", GO_TERM, predicate="part_of", source="go")
ANNOTATED_WITH = EdgeKind(GENE, "ANNOTATED_WITH", GO_TERM, dict(evidence=TEXTS), predicate="related_to", source="goa")
NOT_ANNOTATED_WITH = EdgeKind(
    GENE, "NOT_ANNOTATED_WITH", GO_TERM, dict(evidence=TEXTS), predicate="related_to", negated=True, source="goa"
)
TARGETS = EdgeKind(
    MATURE,
    "TARGETS",
    GENE,
    dict(support=TEXT, sources=TEXTS, pmids=INTS, strong_pmids=INTS, strong_methods=TEXTS),
    predicate="regulates",
)
DOES_NOT_TARGET = EdgeKind(
    MATURE, "DOES_NOT_TARGET", GENE, dict(sources=TEXTS, pmids=INTS), predicate="regulates", negated=True
)
PREDICTED_TARGET = EdgeKind(
    MATURE,
    "PREDICTED_TARGET",
    GENE,
    dict(score=REAL, sources=TEXTS, seed=TEXT, isomir=FLAG),
    colour=_PREDICTED,
    predicate="regulates",
)
IMPLICATED_IN = EdgeKind(
    GENE,
    "IMPLICATED_IN",
    DISEASE,
    dict(confidence=REAL, channels=TEXTS, direct=FLAG),
    predicate=_OF_CONDITION,
    source="diseases",
)
IN_PATHWAY = EdgeKind(GENE, "IN_PATHWAY", PATHWAY, predicate="participates_in")
IN_STUDY = EdgeKind(SAMPLE, "IN_STUDY", STUDY, by_start=True, predicate="related_to")
FROM_PATIENT = EdgeKind(SAMPLE, "FROM_PATIENT", PATIENT, by_start=True, predicate="derives_from")
IN_COHORT = EdgeKind(PATIENT, "IN_COHORT", COHORT, by_start=True, predicate="member_of")
HAS_VISIT = EdgeKind(PATIENT, "HAS_VISIT", VISIT, by_start=True)
MIRNA_LEVELS = (MIRNA, HAIRPIN, MATURE)
MEASURES = {
    (owner, level.label): EdgeKind(owner, "MEASURES", level, dict(column=INT, columns=INTS), by_start=True)
    for owner in (STUDY, COHORT)
    for level in MIRNA_LEVELS
}
CHANGED_IN = EdgeKind(
    MIRNA,
    "CHANGED_IN",
    COMPARISON,
    dict(feature=TEXT, arm=TEXT, log2_fold_change=REAL, se=REAL, p=REAL, fdr=REAL, level=REAL),
    by_end=True,
    one_for_each="feature",
    colour="#44AA99",
)
ABOUT = EdgeKind(COMPARISON, "ABOUT", DISEASE, by_start=True)
OF_STUDY = {owner: EdgeKind(COMPARISON, "OF_STUDY", owner, by_start=True) for owner in (STUDY, COHORT)}

_RESULT = dict(run_id=TEXT, method=TEXT, context=TEXT)
PREDICTED_ASSOC = EdgeKind(
    MIRNA,
    "PREDICTED_ASSOC",
    DISEASE,
    dict(**_RESULT, score=REAL, rank=INT, known_for=TEXT, known_for_id=TEXT, known_for_papers=INT),
    result=True,
    colour=_PREDICTED,
    predicate=_OF_CONDITION,
)
PREDICTED_RISK = EdgeKind(
    PATIENT,
    "PREDICTED_RISK",
    DISEASE,
    dict(**_RESULT, score=REAL),
    result=True,
    colour=_PREDICTED,
    predicate="related_to",
)
PROGNOSTIC_IN = EdgeKind(
    MIRNA,
    "PROGNOSTIC_IN",
    DISEASE,
    dict(
        **_RESULT,
        **dict.fromkeys(["hazard_ratio", "low", "high", "p", "fdr"], REAL),
        endpoint=TEXT,
        feature=TEXT,
        patients=INT,
        events=INT,
        adjusted_for=TEXTS,
    ),
    result=True,
    colour="#882255",
)
PREDICTS = EdgeKind(GENE, "PREDICTS", MIRNA, dict(**_RESULT, importance=REAL), result=True)
SIMILAR_TO = {
    kind: EdgeKind(
        kind,
        "SIMILAR_TO",
        kind,
        dict(**_RESULT, score=REAL),
        result=True,
        predicate="similar_to" if kind is PATIENT else None,
    )
    for kind in (PATIENT, MIRNA, DISEASE, GENE)
}


def member_key(owner: NodeKind, owner_name: str, name: str) -> str:
    """The key of a patient, sample or visit, whose name is unique only within its study or cohort."""
    return f"{owner.label}:{len(owner_name)}:{owner_name}:{name}"


def extra_json(properties: Mapping[str, object]) -> str:
    """The value of the column EXTRA."""
    return json.dumps(properties, sort_keys=True, default=str)


def quoted(name: str) -> str:
    """A property name that is safe in Cypher."""
    if not name.isascii() or not name.isidentifier():
        raise ValueError(f"{name!r} cannot name a property.")
    return f"`{name}`"
