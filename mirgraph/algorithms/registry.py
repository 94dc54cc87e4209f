"""The association methods, by name."""

from collections.abc import Mapping

from mirgraph.algorithms.method import Method, configure
from mirgraph.plugins import Registry

DEFAULT_METHOD = "ensemble"

METHODS = Registry(
    "method",
    {
        "ensemble": "mirgraph.algorithms.methods.ensemble.method:Ensemble",
        "measured": "mirgraph.algorithms.methods.measured:Measured",
        "fmsm": "mirgraph.algorithms.methods.fmsm:FMSM",
        "degree": "mirgraph.algorithms.methods.degree:Degree",
        "item-cf": "mirgraph.algorithms.methods.item_cf:ItemCF",
        "user-cf": "mirgraph.algorithms.methods.user_cf:UserCF",
        "svd": "mirgraph.algorithms.methods.svd:SVD",
        "katz": "mirgraph.algorithms.methods.katz:Katz",
        "rlsmda": "mirgraph.algorithms.methods.rlsmda:RLSMDA",
        "hdmp": "mirgraph.algorithms.methods.hdmp:HDMP",
        "ease": "mirgraph.algorithms.methods.ease:EASE",
        "lplns": "mirgraph.algorithms.methods.lplns:LPLNS",
        "rwr": "mirgraph.algorithms.methods.rwr:RWR",
        "sora": "mirgraph.algorithms.methods.sora:SORA",
        "mirpd": "mirgraph.algorithms.methods.mirpd:MiRPD",
        "hypergeometric": "mirgraph.algorithms.methods.hypergeometric:Hypergeometric",
        "fusion": "mirgraph.algorithms.methods.fusion:Fusion",
        "hcrf": "mirgraph.algorithms.methods.hcrf:HCRF",
        "hmm": "mirgraph.algorithms.methods.hmm:HMM",
        "crf": "mirgraph.algorithms.methods.crf:CRF",
        "mean-expression": "mirgraph.algorithms.methods.mean_expression:MeanExpression",
    },
)


def make_method(name: str, parameters: Mapping[str, object] | None = None) -> Method:
    """The method called `name`. Parameter values may be text, as typed on a command line."""
    method: Method = configure(METHODS.get(name), parameters or {})
    return method
