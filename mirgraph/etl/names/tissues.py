"""What an atlas's samples are of, and which organ a disease is of. The table of organs is model-labelled."""

import re
from collections.abc import Iterable, Mapping

from mirgraph.algorithms.comparison.materials import TISSUE, material_in

CELLS = "cells"
HEADINGS = {"cellline": CELLS, "celltype": CELLS, "tissue": TISSUE, "organ": TISSUE, "material": TISSUE}
"""Of a sample sheet, the most telling first."""
_ACCESSION = re.compile(r"[SED]R[RSX]\d+|GSM\d+")
ORGANS = {
    "Heart Diseases": "heart",
    "Liver Diseases": "liver",
    "Lung Diseases": "lung",
    "Brain Diseases": "brain",
    "Mental Disorders": "brain",
    "Glioma": "brain",
    "Spinal Cord Diseases": "spinal cord",
    "Kidney Diseases": "kidney",
    "Urinary Bladder Diseases": "bladder",
    "Intestinal Diseases": "bowel|colon|intestin|gut",
    "Stomach Diseases": "stomach",
    "Esophageal Diseases": "esophagus",
    "Pancreatic Diseases": "pancreas",
    "Biliary Tract Diseases": "gallbladder|bile",
    "Breast Diseases": "breast",
    "Skin Diseases": "skin",
    "Thyroid Diseases": "thyroid",
    "Adrenal Gland Diseases": "adrenal",
    "Prostatic Diseases": "prostate",
    "Testicular Diseases": "testis",
    "Ovarian Diseases": "ovary",
    "Uterine Diseases": "uterus|endometri|cervix",
    "Pregnancy Complications": "placenta",
    "Muscular Diseases": "muscle",
    "Bone Diseases": "bone",
    "Vascular Diseases": "artery|vein",
    "Obesity": "adipo",
    "Mouth Diseases": "tongue",
    "Nasopharyngeal Diseases": "nasopharynx",
    "Pleural Diseases": "pleura",
}
"""MeSH headings, and a pattern for the atlases' names of the organ."""


def tissue_of(sample: str, described: Mapping[str, str], atlas: str) -> tuple[str, str]:
    """The tissue and the material, from a sheet or from a name such as `SRX1 (Lung)`, `lung__lobe__2` or `lung 2`.

    `described` is keyed as HEADINGS is. Both are empty if nothing says.
    """
    heading = next((each for each in HEADINGS if described.get(each)), None)
    if heading:
        name, usual = described[heading], HEADINGS[heading]
    else:
        bracketed = re.search(r"\((\D.*)\)$", sample)
        name = bracketed[1] if bracketed else re.sub(r"[ _.-]+\(?\d+\)?$", "", sample.partition("__")[0])
        usual = CELLS if "cell" in atlas.casefold() else TISSUE
    if _ACCESSION.fullmatch(name):
        return "", ""
    return name.replace("_", " ").casefold(), material_in(name) or usual


def organ_of(headings: Iterable[str]) -> str | None:
    """The pattern for the first of these headings that has one. Give a disease, and then those above it."""
    return next((ORGANS[each] for each in headings if each in ORGANS), None)
