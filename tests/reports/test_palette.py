import re
from pathlib import Path

from mirgraph.reports import palette

GREY_WITHIN = 30
"""The most by which the red, green and blue of a grey differ."""


def test_no_colour_has_two_meanings_and_pages_use_no_other_but_greys():
    named = [value for name, value in vars(palette).items() if name.isupper() and name != "SERIES"]
    assert len({*named, *palette.SERIES}) == len(named) + len(palette.SERIES)
    for path in Path(palette.__file__).parent.rglob("*"):
        if path.suffix in (".py", ".html", ".js") and path.name != "palette.py":
            for colour in map(bytes.fromhex, re.findall(r"#([0-9a-fA-F]{6})\b", path.read_text(encoding="utf-8"))):
                assert max(colour) - min(colour) <= GREY_WITHIN, (path.name, colour.hex())
