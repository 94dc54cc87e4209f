"""In a table with a row for each miRNA or gene: which columns are samples, and what the others are."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mirgraph.errors import InputError
from mirgraph.etl.expression.matrix import sample_name
from mirgraph.etl.expression.measures import Heading, preference, split_heading
from mirgraph.etl.reading import headings
from mirgraph.etl.reading.cells import some, words
from mirgraph.etl.reading.grid import NO_HEADING, Grid
from mirgraph.etl.reading.numbers import parse_numbers
from mirgraph.etl.reading.roles import ANNOTATION, GENE, ID, IGNORED, MIRNA, SAMPLE, SUMMARY, UNUSED, VALUE, Roles

ROWS_COMPARED, FEWEST_ROWS_COMPARED = 200, 20
MOST_COMPARED, FEWEST_LEVELS = 50, 4
ALIKE, UNLIKE = 0.6, 0.3
"""Spearman's rho with the other samples, whose abundant miRNAs are the same ones."""
SAMPLE_WORDS = re.compile(
    r"control|ctrl|case|patient|sample|donor|healthy|normal|tumou?r|cancer|pool(ed)?|ref(erence)?|blank|mock|wt|ko"
    r"|(un)?treated|vehicle|dmso|water|ntc|plasma|serum|tissue|cells?|input|baseline|undetermined|[a-z]"
)
ISOMIR_ANNOTATION = ("mism", "add", "t5", "t3")
"""The headings of the isomiRs package. Without the first, T5 and T3 are samples."""
_PATH = re.compile(r"(?:.*[/\\])?(.+?)(?:[._](?:sorted|Aligned\..*|dedup))*\.(?:bam|sam|cram)", re.I)
_DOUBTFUL_MEASURE = re.compile(r"[ _.-](norm|ct)$", re.I)
"""As often "normal" and "control"."""


@dataclass
class SampleColumns:
    roles: Roles
    names: dict[int, str]
    """The sample in each column that holds one."""
    measure: str
    """What all their headings call the values, if anything."""


def _compared(grid: Grid, places: list[int], decimal: str | None) -> pd.DataFrame:
    """The numbers of some rows, by place; none if they cannot be read, which the reader proper will say."""
    part = grid.rows(np.unique(np.linspace(0, len(grid.lines) - 1, ROWS_COMPARED).astype(int)))
    try:
        values = parse_numbers(part.block(places), grid.path, decimal).values
    except InputError:
        values = np.empty(0)
    return pd.DataFrame(values.reshape(-1, max(len(places), 1))[:, : len(places)], columns=places)


def _annotations(grid: Grid, roles: Roles) -> None:
    roles.give(roles.open(grid.is_text), ANNOTATION, "text")
    roles.give(roles.open(lambda p: np.isnan(grid.numeric_shares[p]) and not any(grid.column(p))), IGNORED, "empty")
    named = roles.open(lambda p: headings.ANNOTATION.fullmatch(grid.keys[p]))
    named += roles.open(lambda p: ISOMIR_ANNOTATION[0] in grid.keys and grid.keys[p] in ISOMIR_ANNOTATION)
    roles.give(named, ANNOTATION, "its heading")

    def counts_rows(place: int) -> bool:
        """In a short table, a sample's values may happen to be 1, 2, 3, 4."""
        is_sample_name = re.search(r"\d", grid.header[place]) or SAMPLE_WORDS.fullmatch(grid.keys[place])
        may_count = NO_HEADING.fullmatch(grid.header[place]) or len(grid.lines) >= FEWEST_ROWS_COMPARED
        return bool(may_count or not is_sample_name) and grid.is_row_numbers(place)

    if len(roles.open()) > 1:
        roles.give(roles.open(counts_rows), IGNORED, "row numbers")


def _results(grid: Grid, roles: Roles) -> list[int]:
    found = roles.open(lambda p: headings.RESULT.fullmatch(grid.keys[p]) and "detection" not in grid.keys[p])
    found += roles.open(lambda p: found and headings.BESIDE_RESULTS.fullmatch(grid.keys[p]))
    roles.give(found, SUMMARY, "a statistic")
    return found


def _one_measure(grid: Grid, roles: Roles, parts: dict[int, Heading], values: pd.DataFrame) -> dict[int, str]:
    """Where samples have several columns each, keep one measure. Returns the names of those samples."""
    families = defaultdict(list)
    for place, part in parts.items():
        families[part.sample].append(place)

    def is_family(places: list[int]) -> bool:
        plain = [place for place in places if not parts[place].measure]
        doubtful = [place for place in places if _DOUBTFUL_MEASURE.search(grid.header[place])]
        if plain and doubtful and not values[[plain[0], doubtful[0]]].corr("spearman").iloc[0, 1] > 0.999:
            return False
        return len({parts[place].measure for place in places}) > 1

    members = [place for sample, places in families.items() if sample and is_family(places) for place in places]
    chosen = {parts[p].measure for p in members if roles.of[p] == SAMPLE} or {
        min((parts[place].measure for place in members), key=preference, default="")
    }
    for place in members:
        if parts[place].measure not in chosen:
            roles.give([place], IGNORED, f"another measure of {parts[place].sample}")
    kept = [place for place in members if parts[place].measure in chosen]
    roles.give(kept, SAMPLE, "numbers")
    return {place: parts[place].sample for place in kept} if len(chosen) == 1 else {}


def _summaries(grid: Grid, roles: Roles, parts: dict[int, Heading], values: pd.DataFrame) -> None:
    bare = roles.open(lambda p: not parts[p].sample and parts[p].measure not in ("mean", "quality"))
    named = roles.open(lambda p: headings.is_summary(grid.header[p]) or parts[p].measure == "quality")
    # `CT` beside `KO` is a control, and `norm` beside `tumour` a normal tissue.
    if others := set(roles.places("", SAMPLE)) - {*bare, *named}:
        bare = [place for place in bare if grid.keys[place] not in ("ct", "norm")]
    if others or bare:
        roles.give([place for place in named if others or place not in bare], SUMMARY, "its heading")
    elif named and all(parts[place].measure == "mean" and parts[place].sample for place in named):
        roles.give(named, SAMPLE, "the only values")
    else:
        roles.give(named, SUMMARY, "its heading")
    if bare and not others:
        roles.give([min(bare, key=lambda p: (preference(parts[p].measure), grid.header[p]))], SAMPLE, "its heading")
    roles.give(bare, SUMMARY if others else IGNORED, "over all samples" if others else "another measure")

    block = values[roles.places("", SAMPLE)].dropna()
    block = block[block.nunique(axis=1) > 1] if block.shape[1] < ROWS_COMPARED else block
    shapes, total = Counter(headings.shape(grid.header[place]) for place in block), block.sum(axis=1)
    for place in roles.open(lambda p: min(block.shape) > 2 and shapes[headings.shape(grid.header[p])] == 1):
        for what, expected in (("sum", total / 2), ("mean", total / block.shape[1])):
            if np.allclose(block[place], expected, rtol=1e-3, atol=0.005):
                roles.give([place], SUMMARY, f"the {what} of the samples")


def _check_odd_ones(grid: Grid, roles: Roles, values: pd.DataFrame) -> None:
    """A column of numbers that is neither named like the samples nor behaves like them may be anything."""
    places = roles.places("", SAMPLE)
    numbered = {place for place in places if re.search(r"\d", grid.header[place])}
    stems = {word for place in numbered for word in words(re.sub(r"\d+", " ", grid.header[place]))}
    odd = roles.open(
        lambda p: p not in numbered and not any(w in stems or SAMPLE_WORDS.fullmatch(w) for w in words(grid.header[p]))
    )
    if not odd or len(places) < 2:
        return
    ranks = values[places].rank(pct=True)
    for place in odd:
        others = ranks.drop(columns=place)
        typical, is_doubtful = others.mean(axis=1), len(numbered) >= len(odd)
        with np.errstate(invalid="ignore", divide="ignore"):
            agreement = others.iloc[:, :MOST_COMPARED].corrwith(typical).median()
            if ranks[place].count() >= FEWEST_ROWS_COMPARED and agreement > ALIKE:
                # Among tissues, each named by a word, one may differ much from the rest.
                least = ALIKE * agreement if is_doubtful else UNLIKE if len(places) > 3 else -1
                is_doubtful = values[place].nunique() < FEWEST_LEVELS or not ranks[place].corr(typical) > least
        if is_doubtful:
            raise roles.ask_role(place, "holds numbers, but is unlike the samples", SAMPLE, ANNOTATION)


def _names(grid: Grid, places: list[int], parts: dict[int, Heading], of_families: dict[int, str]) -> dict[int, str]:
    names = {place: of_families.get(place, grid.header[place]) for place in places}
    # miRDeep2 calls the reads of a single library "seq".
    if len(places) == 1 and (not parts[places[0]].sample or names[places[0]] == "seq"):
        return {places[0]: sample_name(grid.path)}
    short = {place: match[1] if (match := _PATH.fullmatch(name)) else name for place, name in names.items()}
    return short if len(set(short.values())) == len(set(names.values())) else names


def find_samples(grid: Grid, id_place: int, decimal: str | None) -> SampleColumns:
    """`grid` has the rows of miRNAs or genes only."""
    roles = Roles(grid.path, grid.header, [ID, SAMPLE, *UNUSED], {MIRNA: ID, GENE: ID, VALUE: SAMPLE})
    roles.give([id_place], ID, "names of miRNAs or genes")
    roles.one(ID)
    _annotations(grid, roles)
    parts = {place: split_heading(grid.header[place]) for place in roles.places("", SAMPLE)}
    values = _compared(grid, list(parts), decimal)
    of_families = _one_measure(grid, roles, parts, values)
    results = _results(grid, roles)
    _summaries(grid, roles, parts, values)
    if results and len(roles.open()) < 2 and not roles.places(SAMPLE):
        raise InputError(
            f"{grid.path} is a table of results ({some(grid.header[p] for p in sorted(results))}), not of samples. "
            "Load the table of counts or levels that they were computed from."
        )
    _check_odd_ones(grid, roles, values)
    roles.give(roles.open(), SAMPLE, "numbers")
    places = roles.places(SAMPLE)
    measures = {parts[place].measure for place in places}
    return SampleColumns(roles, _names(grid, places, parts, of_families), measures.pop() if len(measures) == 1 else "")
