"""A disease, its candidates and their evidence, as three columns of boxes.

Each name is inside its box, and lines run only in the gaps between columns. So no line can cross a node or a name.
"""

import textwrap
from dataclasses import dataclass, replace

import pandas as pd

from mirgraph.reports.palette import FAINT, KNOWN, MEASURED, PREDICTED

WIDTH, ROW, BOX = 760, 27, 21
COLUMNS = ((1, 130), (195, 130), (460, 299))
"""The left edge and the width of each."""
LETTER, LINE = 6.9, 14
"""A generous width of a letter, and the height of a line, at the picture's font size."""
KINDS = {
    "measured": ("{}", MEASURED),
    "related disease": ("{}", KNOWN),
    "family": ("relative: {}", FAINT),
    "cluster": ("neighbour: {}", FAINT),
    "target": ("target: {}", FAINT),
}
"""For each kind of link: the name of what it leads to, and its colour."""


@dataclass(frozen=True)
class Box:
    name: str
    x: float
    middle: float
    width: float
    most_lines: int = 1

    @property
    def lines(self) -> list[str]:
        letters = int(self.width / LETTER) - 1
        lines = textwrap.wrap(self.name, letters) if self.most_lines > 1 else [self.name]
        return [line if len(line) <= letters else line[: letters - 1] + "…" for line in lines[: self.most_lines]]

    @property
    def height(self) -> float:
        return BOX + LINE * (len(self.lines) - 1)


@dataclass(frozen=True)
class Network:
    boxes: list[Box]
    links: list[tuple[Box, Box, str]]
    """From the right side of one box to the left side of another, in a colour."""
    height: float
    width: float = WIDTH
    line_height: float = LINE


def network(disease: str, candidates: list[str], links: pd.DataFrame) -> Network:
    """`links` has mirna, kind and via. What several candidates share is one box."""
    links = links[links["mirna"].isin(candidates) & links["kind"].isin(KINDS)]
    rows = [
        (mirna, KINDS[kind][0].format(via), KINDS[kind][1])
        for mirna, kind, via in links[["mirna", "kind", "via"]].to_numpy()
    ]
    places = pd.Series([candidates.index(mirna) for mirna, _, _ in rows], [name for _, name, _ in rows], float)
    # Evidence stands level with its candidates, which keeps the lines short.
    evidence = places.groupby(level=0, sort=False).mean().sort_values(kind="stable").index.tolist()
    centre = Box(disease, COLUMNS[0][0], 0, COLUMNS[0][1], most_lines=6)
    height = max(ROW * len(candidates), ROW * len(evidence), centre.height + ROW)

    def column(number: int, names: list[str]) -> dict[str, Box]:
        x, width = COLUMNS[number]
        return {name: Box(name, x, height * (n + 0.5) / len(names), width) for n, name in enumerate(names)}

    centre, middle, right = replace(centre, middle=height / 2), column(1, candidates), column(2, evidence)
    lines = [(centre, box, PREDICTED) for box in middle.values()]
    lines += [(middle[mirna], right[name], colour) for mirna, name, colour in rows]
    return Network([centre, *middle.values(), *right.values()], lines, height)
