import pandas as pd

from mirgraph.algorithms import categories

READ_AS = {
    "tissue_expression_up": ("tissue", "up"),
    "tissue_expression_ns": ("tissue", ""),
    "circulation_biomarker_prognosis_down": ("circulating", "down"),
    "genetics_knock down_promote": ("perturbation", ""),
    "genetics_overexpression_suppress": ("perturbation", ""),
    "genetics_GWAS": ("genetic", ""),
    "epigenetics": ("epigenetic", ""),
    "therapeutic target": ("therapeutic", ""),
    "lncRNA target": ("target", ""),
    "up-regulated": ("other", "up"),
    "supportive": ("other", ""),
}


def test_each_category_has_its_kind_and_a_knock_down_is_no_direction():
    texts = pd.Series(list(READ_AS))
    found = zip(categories.kinds(texts), categories.directions(texts).fillna(""), strict=True)
    assert list(found) == list(READ_AS.values())
