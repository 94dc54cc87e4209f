"""The sources, by name, with vocabularies before the sources that need them."""

from mirgraph.etl.source import Source
from mirgraph.plugins import Registry

SOURCES = Registry(
    "source",
    {
        "mapping": "mirgraph.etl.sources.mapping:MAPPING",
        "mesh": "mirgraph.etl.sources.mesh:MESH",
        "mirbase": "mirgraph.etl.sources.mirbase:MIRBASE",
        "mirgenedb": "mirgraph.etl.sources.mirgenedb:MIRGENEDB",
        "hmdd": "mirgraph.etl.sources.hmdd:HMDD",
        "atlas": "mirgraph.etl.sources.atlas:ATLAS",
        "hgnc": "mirgraph.etl.sources.hgnc:HGNC",
        "go": "mirgraph.etl.sources.go:GO",
        "goa": "mirgraph.etl.sources.goa:GOA",
        "mirtarbase": "mirgraph.etl.sources.mirtarbase:MIRTARBASE",
        "mirecords": "mirgraph.etl.sources.mirecords:MIRECORDS",
        "targetscan": "mirgraph.etl.sources.targetscan:TARGETSCAN",
        "doid": "mirgraph.etl.sources.doid:DOID",
        "diseases": "mirgraph.etl.sources.diseases:DISEASES",
        "pathways": "mirgraph.etl.sources.pathways:PATHWAYS",
        "tcga": "mirgraph.etl.sources.tcga:TCGA",
        "associations": "mirgraph.etl.sources.associations:ASSOCIATIONS",
        "expression": "mirgraph.etl.sources.expression:EXPRESSION",
        "comparison": "mirgraph.etl.sources.comparison:COMPARISON",
        "patients": "mirgraph.etl.sources.patients:PATIENTS",
    },
)


def get_source(name: str) -> Source:
    source: Source = SOURCES.get(name)
    return source
