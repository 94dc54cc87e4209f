"""The Cox models of a study's miRNAs, and what they say in words."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from mirgraph.algorithms.columns import listed, match_column
from mirgraph.algorithms.survival.headings import event_name
from mirgraph.errors import InputError

FDR = 0.05
CHANGING = 0.01
"""Below this p, a hazard ratio is not the same at all times."""


@dataclass(frozen=True, eq=False)
class Prognosis:
    """A Cox model for each miRNA."""

    table: pd.DataFrame
    """Smallest p first: feature, mirna, hazard_ratio, low, high, p, fdr, ph_p, patients, events."""
    context: str
    """The study or cohort, with the conditions on its samples."""
    disease: str
    time: str
    event: str
    adjusted: list[str]
    strata: list[str]
    treatment: str
    """How the levels were normalised."""
    follow_up: pd.DataFrame
    """`time` and `event`, for the one sample of each patient."""
    levels: pd.DataFrame
    """The same samples x features, in log2."""
    left_out: pd.DataFrame
    curves: list[str]
    """The features that the report draws before the strongest."""
    run_id: str | None
    """None if nothing was written."""

    @property
    def endpoint(self) -> str:
        """The event, in words."""
        return event_name(self.event)

    @property
    def verdict(self) -> str:
        hits, best = self.table[self.table["fdr"] < FDR], self.table.iloc[0]
        allowed = f", allowing for {', '.join([*self.adjusted, *self.strata])}" * bool(self.adjusted or self.strata)
        found = (
            f"Of {len(self.table):,} miRNAs, {f'{len(hits):,}' if len(hits) else 'none'} "
            f"{'go' if len(hits) > 1 else 'goes'} with the time to {self.endpoint} at an FDR of {FDR:g}, in "
            f"{len(self.follow_up):,} patients with {self.follow_up['event'].sum():,} events{allowed}."
        )
        if hits.empty:
            return found
        changing = (hits["ph_p"] < CHANGING).sum()
        return (
            f"{found} The strongest is {best['feature']}: a higher level means a "
            f"{'worse' if best['hazard_ratio'] > 1 else 'better'} outlook (hazard ratio {best['hazard_ratio']:.2f} per "
            f"standard deviation, 95% interval {best['low']:.2f} to {best['high']:.2f})."
        ) + (
            f" For {changing:,} of the {len(hits):,}, the effect changes with time (ph_p < {CHANGING:g}), so the "
            "hazard ratio is an average."
        ) * bool(changing)


def features_named(table: pd.DataFrame, names: Sequence[str]) -> list[str]:
    """The features that are called so, or whose miRNA is, with or without `hsa-`."""
    found = []
    for name in names:
        spellings = {name, f"hsa-{name}"}
        own = [
            row.feature
            for row in table.itertuples()
            if any(match_column(each, [str(known)]) for each in spellings for known in (row.feature, row.mirna))
        ]
        if not own:
            raise InputError(f"{name!r} is not among the miRNAs that were tested: {listed(table['feature'])}.")
        found += own
    return list(dict.fromkeys(found))
