"""Writing a simulated world as a data folder."""

from pathlib import Path

from mirgraph.etl.simulation import case_control, findings, measurements, vocabularies
from mirgraph.etl.simulation.world import World

DISEASE, RELATED_DISEASE = "Colonic Neoplasms", "Rectal Neoplasms"
"""Of the two case-control studies, and of the result table."""


def write_folder(folder: Path, world: World) -> Path:
    """A folder for each public source, and beside them those of a user's own data."""
    known, confirmed = findings.associations(world)
    sources = {
        "mesh": {"simulated_desc.xml": vocabularies.mesh(world)},
        "mirbase": vocabularies.mirbase(world),
        "mirgenedb": {"simulated.gff": vocabularies.mirgenedb(world)},
        "hmdd": {"simulated_alldata.txt": known},
        "atlas": {"simulated.tsv": measurements.atlas(world)},
        "hgnc": {"simulated_complete_set.txt": vocabularies.hgnc(world)},
        "go": {"simulated_go.obo": vocabularies.go()},
        "goa": {"simulated.gaf": findings.annotations(world)},
        "mirtarbase": {"simulated_MTI.csv": findings.targets(world)},
        "targetscan": findings.predicted_targets(world),
        "doid": {"simulated_doid.obo": vocabularies.doid(world)},
        "diseases": {"simulated_knowledge.tsv": findings.disease_genes(world)},
        "pathways": findings.pathways(world),
        "associations": {"simulated.tsv": confirmed},
        "expression": measurements.study(world),
        "sequencing": case_control.sequencing_study(world, DISEASE),
        "array": case_control.array_study(world, DISEASE),
        "comparison": {"simulated_deseq2.csv": case_control.result_table(world, RELATED_DISEASE)},
        "patients": {"simulated.csv": measurements.cohort(world)},
    }
    for source, files in sources.items():
        (folder / source).mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (folder / source / name).write_text(text, encoding="utf-8")
    return folder
