"""The contract of an association method."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.algorithms.tables import TABLES
from mirgraph.errors import InputError, MethodError

T = TypeVar("T")


class Earlier(NamedTuple):
    """Scores from the papers up to a PMID: the diseases x the miRNAs that were known by then."""

    cut: int
    scores: pd.DataFrame


@dataclass
class Fit:
    """What a method learned. Matrices are diseases x miRNAs, in the order of the `Knowledge`."""

    scores: np.ndarray
    """Finite; higher means a better candidate."""
    extras: dict[str, np.ndarray] = field(default_factory=dict)
    """Further matrices, of numbers or text, stored on each prediction under their key."""
    skipped: dict[str, str] = field(default_factory=dict)
    """Diseases that could not be scored, with the reason. Their rows are never stored."""
    covered: np.ndarray | None = None
    """A flag for each miRNA or each pair, if the method can speak of only some. The others are never stored."""
    notes: list[str] = field(default_factory=list)
    """What the user should know, such as a missing input."""
    model: bytes | None = None
    """Kept with the run, for explanations."""
    earlier: Callable[[], Earlier] | None = None
    """If the method can tell cheaply how it would have scored in the past, `score` keeps a test of that."""


@dataclass(frozen=True, kw_only=True)
class Method(ABC):
    """A frozen dataclass of parameters, whose `learn` scores every pair."""

    name: ClassVar[str]
    needs: ClassVar[tuple[str, ...]] = ()
    """Tables of the `Knowledge` that must not be empty; "study" if it needs an expression study."""
    uses: ClassVar[tuple[str, ...]] = ()
    """Tables that are used if they are there. Only `needs` and `uses` are read from the graph."""
    target_detail: ClassVar[str] = "papers"
    """How much of `targets` it looks at: all "papers"; only the "strong" rows; or only "pairs", with no PMIDs."""
    reading: ClassVar[str] = ""
    """What its scores or labels mean, where users could take them for something else. It is shown with every list."""
    learns_from_papers: ClassVar[bool] = True
    """Whether it needs known associations."""

    seed: int = 0

    @abstractmethod
    def learn(self, knowledge: Knowledge) -> Fit:
        """Score every pair, leaving `knowledge` untouched."""

    def widened(self, knowledge: Knowledge) -> Knowledge:
        """With the further miRNAs and diseases that it can score, although no paper names them."""
        return knowledge

    def context(self, knowledge: Knowledge) -> str | None:
        """What its predictions hold for. Those of different contexts stand side by side."""
        return knowledge.study.name if knowledge.study else None

    def fit(self, knowledge: Knowledge) -> Fit:
        """`learn`, between checks of its input and its result."""
        self.require("seed", 0 <= self.seed < 2**32, "from 0 to 2^32 - 1")
        if self.learns_from_papers and knowledge.associations.empty:
            raise MethodError("There are no known associations to learn from. Run `mirgraph etl load hmdd`.")
        for need in self.needs:
            if need == "study":
                if knowledge.study is None:
                    raise MethodError(f"{self.name} needs an expression study. Name one with --study.")
            elif getattr(knowledge, need).empty:
                source = TABLES[need].sources[0]
                raise MethodError(f"{self.name} needs {need.replace('_', ' ')}. Run `mirgraph etl load {source}`.")
        fit = self.learn(knowledge)
        if fit.scores.shape != knowledge.known.shape:
            raise MethodError(f"{self.name} gave scores of shape {fit.scores.shape}, not {knowledge.known.shape}.")
        if not np.isfinite(fit.scores).all():
            raise MethodError(f"{self.name} gave scores that are not finite. Try its default parameters.")
        return fit

    def require(self, parameter: str, valid: bool, allowed: str) -> None:
        """Refuse a parameter's value unless it is `valid`."""
        if not valid:
            raise InputError(f"{self.name}: {parameter} must be {allowed}, not {getattr(self, parameter)!r}.")


def configure(kind: type[T], parameters: Mapping[str, object]) -> T:
    """Build a dataclass of parameters. Text is converted to the type of each parameter's default."""
    defaults = {each.name: each.default for each in fields(kind)}  # type: ignore[arg-type]
    owner = getattr(kind, "name", kind.__name__)
    values = {}
    for written, value in parameters.items():
        key = written.strip().lower().replace("-", "_")
        if key not in defaults:
            raise InputError(f"{owner} has no parameter {written!r}. It has: {', '.join(defaults)}.")
        try:
            values[key] = _convert(value, defaults[key])
        except (ValueError, KeyError):
            expected = {bool: "true or false", int: "a whole number"}.get(type(defaults[key]), "a finite number")
            raise InputError(f"{owner}: {key} must be {expected}, not {value!r}.") from None
    return kind(**values)


def _convert(value: Any, default: object) -> object:
    if isinstance(default, bool):
        return {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}[str(value).lower()]
    if isinstance(default, int):
        return int(str(value))
    if isinstance(default, float):
        if not math.isfinite(float(value)):
            raise ValueError(value)
        return float(value)
    if isinstance(default, tuple) and isinstance(value, str):
        return tuple(part.strip() for part in value.split(",") if part.strip())
    return value
