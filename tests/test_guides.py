"""Each guide's commands, and the notebook, run in order on the simulated example."""

import json
import re
import shlex
import shutil
from pathlib import Path
from string import Template

import mirgraph
from mirgraph.api.demo.example import load_comparisons

DOCS = Path(__file__).parent.parent / "docs"
VALUES = dict(DISEASE="colon cancer", MIRNA="miR-20005a", STUDY="simulated", FILES="sequencing")


def commands(page):
    """Without those on TCGA, which the example lacks."""
    blocks = "".join(re.findall(r"```.*?```", (DOCS / page).read_text(), re.S)).replace("\\\n", "")
    lines = [line for line in re.findall(r"^(?:\$ )?mirgraph (.*)", blocks, re.M) if "tcga" not in line.lower()]
    return [[Template(word).substitute(VALUES) for word in shlex.split(line, comments=True)] for line in lines]


def test_the_commands_of_each_guide_run(simulated, example, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(example, tmp_path / "work"))
    monkeypatch.setenv("MIRGRAPH_DATA_DIR", str(example))
    shutil.copy("comparison/simulated_deseq2.csv", "results.csv")
    shutil.copy("patients/simulated.csv", "new.csv")
    Path("hits.csv").write_text("miRNA,p\nmiR-20002a,0.01\nmiR-20002b,0.02\nmiR-20003a,0.03\n")
    Path("genes.txt").write_text("".join(f"SIMG{n}\n" for n in range(1, 21)))
    load_comparisons(simulated, example)
    mirgraph.score(simulated)
    for page in ("tutorial.md", "compare.md", "survival.md", "panel.md", "from-a-mirna.md"):
        assert commands(page)
        for words in commands(page):
            outcome = cli(*words)
            assert outcome.code == 0, (page, words, outcome.err)


def test_the_notebook_runs(simulated, example, tmp_path, monkeypatch):
    """Its first cell starts the demo, for which the fixtures stand in."""
    monkeypatch.chdir(tmp_path)
    load_comparisons(simulated, example)
    mirgraph.score(simulated, "degree")
    cells = json.loads((DOCS / "guides.ipynb").read_text())["cells"]
    opening, *code, closing = ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    names = dict(mirgraph=mirgraph, graph=simulated, example=example)
    exec("\n".join(code), names)
    assert "mirgraph.demo()" in opening and "mirgraph.stop(graph)" in closing
    assert len(names["found"].table) == 5 and len(list(tmp_path.glob("*.html"))) == 5
