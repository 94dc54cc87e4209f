"""miRNAs that burst red cells release into plasma and serum. Names are in lower case."""

import re

_SIGNATURE = (
    "17-5p 19b-3p 20b-5p 25-3p 30c-5p 106b-3p 140-3p 142-5p 182-5p 183-5p "
    "186-5p 191-5p 192-5p 194-5p 324-5p 363-3p 425-5p 451a 532-5p 660-5p"
)
"""DraculR's (Smith et al. 2022, Genes 13:1288)."""
_ABUNDANT = "15a-5p 16-5p 16-2-3p 92a-3p 144-3p 144-5p 486-3p 486-5p 550a-3p 4732-3p"
"""Others that abound in the red cells of the microRNAome (Patil et al. 2022). The choice is model-labelled."""


def _arms_and_genes(numbers: str) -> frozenset[str]:
    arms = [f"hsa-mir-{number}" for number in numbers.split()]
    return frozenset([*arms, *(re.sub(r"-[35]p$", "", arm) for arm in arms)])


SIGNATURE = _arms_and_genes(_SIGNATURE)
RED_CELL_MIRNAS = SIGNATURE | _arms_and_genes(_ABUNDANT)
BLOOD_MARKER, STEADY_MARKER = "hsa-mir-451a", ["hsa-mir-23a-3p", "hsa-mir-23a"]
