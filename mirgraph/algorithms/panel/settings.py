"""What a user can set when fitting a panel."""

from dataclasses import dataclass
from typing import ClassVar

from mirgraph.errors import InputError

MODELS = ("dann", "mirna", "clinical", "linear", "xgboost", "sparse")
LARGEST_SIZE = 50


@dataclass(frozen=True, kw_only=True)
class PanelSettings:
    """The thresholds default to the paper's."""

    name: ClassVar[str] = "dann"

    case: tuple[str, ...] = ()
    """The values of the outcome that make a case, or those of an event column that mark the event."""
    control: tuple[str, ...] = ()
    """The values that make a control. By default, all others do."""
    where: tuple[str, ...] = ()
    """Conditions that a row must meet, such as `site=Oslo`."""
    horizon: float = 0.0
    """The time by which a prognostic panel states its risks; 0 takes the time by which half of the events happened."""
    clinical: tuple[str, ...] = ()
    """The only items to offer beside the miRNAs."""
    groups: tuple[str, ...] = ()
    """Further thresholds of a continuous outcome, which divide the patients for plots and group tests."""
    force: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    """Items that are no leak, however well they agree with the outcome."""
    min_rho: float = 0.1
    max_p: float = 0.01
    collinear: float = 0.3
    max_items: int = 20
    size: int = 5
    """The most miRNAs in a sparse model."""
    prevalence: float = 0.0
    """The share of cases at which to state predictive values; 0 takes the share among the patients."""
    folds: int = 10
    keep: str = ""
    """The model that is the panel. By default it is DANN, or for a time to an event or a study a regression."""
    external: str = ""
    """The name of a cohort or study to validate on. The next settings are for one that names things otherwise."""
    external_outcome: str = ""
    external_time: str = ""
    external_event: str = ""
    external_case: tuple[str, ...] = ()
    external_control: tuple[str, ...] = ()
    external_where: tuple[str, ...] = ()
    clusters: int = 0
    """The number of patient clusters; 0 lets the density peaks decide."""
    seed: int = 0

    def __post_init__(self) -> None:
        for name, valid, allowed in (
            ("min_rho", 0 <= self.min_rho < 1, "from 0 to below 1"),
            ("max_p", 0 < self.max_p <= 1, "above 0 and at most 1"),
            ("collinear", 0 < self.collinear <= 1, "above 0 and at most 1"),
            ("max_items", 1 <= self.max_items <= 500, "from 1 to 500"),
            ("size", 1 <= self.size <= LARGEST_SIZE, f"from 1 to {LARGEST_SIZE}"),
            ("prevalence", 0 <= self.prevalence < 1, "a share below 1, such as 0.05"),
            ("horizon", self.horizon >= 0, "a time above 0"),
            ("folds", 3 <= self.folds <= 100, "from 3 to 100"),
            ("keep", self.keep in (*MODELS, "best", ""), f"one of {', '.join(MODELS)}, best"),
            ("clusters", self.clusters >= 0, "0 or more"),
            ("seed", 0 <= self.seed < 2**32, "from 0 to 2^32 - 1"),
        ):
            if not valid:
                raise InputError(f"dann: {name} must be {allowed}, not {getattr(self, name)!r}.")
