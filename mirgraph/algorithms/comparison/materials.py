"""What was sampled. Measurements of different materials are never pooled."""

from mirgraph.errors import InputError

TISSUE = "tissue"
MATERIALS = (
    TISSUE,
    "blood",
    "plasma",
    "serum",
    "pbmc",
    "exosomes",
    "csf",
    "urine",
    "saliva",
    "stool",
    "semen",
    "cells",
)
CELL_FREE = ("plasma", "serum")
"""Haemolysis distorts these."""
SYNONYMS = {
    **dict.fromkeys(["tumour", "tumor", "biopsy", "ffpe", "tissues"], TISSUE),
    **dict.fromkeys(["whole blood", "peripheral blood"], "blood"),
    **dict.fromkeys(["exosome", "extracellular vesicles", "ev", "evs"], "exosomes"),
    **dict.fromkeys(["cell", "cell line", "cell lines"], "cells"),
    **dict.fromkeys(["faeces", "feces"], "stool"),
    "pbmcs": "pbmc",
    "cerebrospinal fluid": "csf",
    "sperm": "semen",
}


def material_in(text: str) -> str | None:
    name = " ".join(text.replace("_", " ").casefold().split())
    return name if name in MATERIALS else SYNONYMS.get(name)


def checked_material(text: str) -> str:
    if (material := material_in(text)) is None:
        raise InputError(f"--material must be one of {', '.join(MATERIALS)}, not {text!r}.")
    return material
