import re

import pandas as pd

import mirgraph
from mirgraph.api.demo.example import load_comparisons
from tests.support import chromium_page

CROSSINGS = """() => {
    const parts = [...document.querySelectorAll("#network rect, #network text")].map((part) => part.getBBox());
    const inside = (p, b) => p.x > b.x + 0.5 && p.x < b.x + b.width - 0.5 && p.y > b.y && p.y < b.y + b.height;
    const crosses = (line) => [...Array(201).keys()].map((n) => line.getPointAtLength(n / 200 * line.getTotalLength()))
        .some((point) => parts.some((box) => inside(point, box)));
    const lines = [...document.querySelectorAll("#network line")];
    return [lines.length, lines.filter(crosses).length];
}"""


def text_of(path):
    return " ".join(re.sub(r"(?s)<(script|style).*?</\1>|<[^>]+>", "", path.read_text(encoding="utf-8")).split())


def test_the_page_has_the_shortlist_its_plots_a_clear_network_and_no_patient(simulated, example, cli, tmp_path):
    load_comparisons(simulated, example)
    assert cli("report", "colon cancer", "--out", tmp_path / "r.html", "--limit", 6).code == 0
    found = mirgraph.shortlist(simulated, "colon cancer", limit=6)
    with chromium_page() as (page, requests):
        page.goto((tmp_path / "r.html").as_uri())
        page.locator(".candidate .point").first.wait_for()
        assert page.locator("#candidates tbody td:nth-child(2) a").all_inner_texts() == found.table["arm"].tolist()
        assert page.locator(".candidate .js-plotly-plot").count() == 6
        opening, text, (lines, crossing) = (
            page.inner_text("#opening"),
            page.inner_text("body"),
            page.evaluate(CROSSINGS),
        )
        marks, terms = (set(page.locator(each).all_inner_texts()) for each in ("#candidates .mark", "dt"))
    assert opening.startswith(f"Test first: {found.table['arm'][0]}") and found.summary.partition(". ")[2] in opening
    assert lines > 12 and crossing == 0 and marks <= terms and len(requests) == 1
    assert found.table["sequence"][0] in text and "PMID" in text and "Nucleic Acids Research" in text
    assert not any(name in text for (name,) in simulated.rows("MATCH (n:Patient|Sample) RETURN n.name"))


def test_a_disease_with_nothing_of_its_own_to_hold_out_is_called_untested(simulated, tmp_path):
    mirgraph.score(simulated, "degree", diseases="Lung Diseases")
    page = text_of(mirgraph.report(simulated, "Lung Diseases", tmp_path / "r.html", method="degree"))
    known = mirgraph.disease_mirnas(simulated, "Lung Diseases").table["mirna"].nunique()
    assert "list as untested" in page and f"already report {known} miRNAs" in page


def test_a_method_whose_labels_could_be_misread_says_what_they_are(simulated, tmp_path):
    mirgraph.score(simulated, "hmm", diseases="asthma", study="simulated", parameters={"iterations": 3})
    page = text_of(mirgraph.report(simulated, "asthma", tmp_path / "r.html", method="hmm"))
    assert "does not mean that the miRNA changed in the study" in page and "ScoreLabel" in page


def test_a_list_from_papers_gives_its_test_in_counts_and_names_fame(real, tmp_path):
    run = mirgraph.score(real, "degree", diseases="colon cancer").run_id
    best = mirgraph.top(real, "colon cancer", method="degree").dropna(subset="known_for").iloc[0]
    path = mirgraph.report(real, "colon cancer", tmp_path / "r.html", method="degree")
    mirgraph.delete_runs(real, run)
    page, test = text_of(path), pd.read_html(path, match="miRNAs to find")[0].iloc[0]
    assert f"{best['known_for']} ({best['known_for_papers']} paper" in page and "runs to about 201" in page
    counts = f"{test['Found']:g} of the first 20 were later reported, against {test['Found by counting papers']:g} for"
    assert counts in page and "For 20 of the 20, the main reason is fame" in page
    links = set(re.findall(r'<a href="([^"]*)" rel', path.read_text(encoding="utf-8")))
    assert links and all(re.fullmatch(r"https://pubmed\.ncbi\.nlm\.nih\.gov/\d+/", link) for link in links)
