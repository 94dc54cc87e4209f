"""Every kind of page, in Chromium. No test presses a button that could reach another host."""

import io
import re
import unicodedata
from itertools import cycle
from pathlib import Path

import pandas as pd
import pytest
from pypdf import PdfReader

import mirgraph
from mirgraph.api.demo.example import load_comparisons
from mirgraph.etl.simulation.world import mirna
from mirgraph.reports import page as pages
from tests.api.test_expression import SAVED, write_genes
from tests.support import chromium_page

LOCAL_BUTTONS = {"Download plot as a PNG", "Zoom", "Pan", "Zoom in", "Zoom out", "Reset axes"}
ADDRESSES = """() => [...document.querySelectorAll("*")].flatMap(
    (node) => [...node.attributes].filter((a) => /^(href|src|action|formaction|ping|srcset)$/.test(a.localName))
).map((attribute) => attribute.value)"""
PLOTS_TEXTS = """plots => plots.map(
    (plot) => [...plot.querySelectorAll(".xtitle, .ytitle, .gtitle, .legendtext")].map((text) => text.textContent)
)"""
CUT_OFF = """() => [...document.querySelectorAll("table, .main-svg, #network, .scroll")].filter((each) => {
    const box = each.getBoundingClientRect(), sheetHeight = 940;
    const isTooLong = each.matches(".scroll") ? each.scrollHeight > each.clientHeight + 1
        : each.matches("svg") && box.height > sheetHeight;
    return isTooLong || box.right > document.body.getBoundingClientRect().right + 1;
}).map((each) => each.outerHTML.slice(0, 80))"""
LINK = '<a href="http://127.0.0.1:9/">click</a>'


@pytest.fixture
def every_page(simulated, example, tmp_path):
    """By template. Where a name comes from the user, it is written as a link, which Plotly would draw as one."""
    paths = {name: tmp_path / f"{name}.html" for name in ("disease", "enrichment", "evaluation", "panel")}
    paths |= {name: tmp_path / f"{name}.html" for name in ("expression", "expression_benchmark")}
    paths |= {name: tmp_path / f"{name}.html" for name in ("mirna", "comparison", "evaluation_studies", "survival")}
    load_comparisons(simulated, example)
    mirgraph.report(simulated, "colon cancer", paths["disease"], limit=4)
    mirgraph.report(simulated, [mirna(0), LINK], paths["mirna"])
    groups = dict(by="group", case="tumour", control="normal")
    mirgraph.compare(simulated, "simulated array", **groups, dry_run=True).report(paths["comparison"])
    mirgraph.evaluate(simulated, "degree", split="study").save(paths["evaluation_studies"])
    (tmp_path / "own.gmt").write_text("\t".join([LINK, "", *map(mirna, range(6))]) + "\n")
    mirgraph.enrich(simulated, map(mirna, range(6)), gmt=tmp_path / "own.gmt", depleted=True).plot(paths["enrichment"])
    mirgraph.evaluate(simulated, "degree", jobs=1).save(paths["evaluation"])
    mirgraph.panel_report(mirgraph.load_panel(SAVED.with_suffix(".panel")), paths["panel"])
    followed = mirgraph.survival(simulated, cohort="simulated", time="os_months", event="dead")
    mirgraph.survival_report(followed, paths["survival"])
    model = mirgraph.load_expression_model(SAVED)
    profiles = mirgraph.predict_expression(model, write_genes(tmp_path / "genes.csv", sample=LINK))
    mirgraph.expression_report(simulated, profiles, paths["expression"])
    both = pd.concat(
        profiles.table.assign(sample=name, measured=profiles.table["predicted"] + 1) for name in (LINK, "other")
    )
    both.to_csv(tmp_path / "both.csv", index=False)
    mirgraph.benchmark_expression(simulated, tmp_path / "both.csv").write_report(paths["expression_benchmark"])
    return paths


def check_printing(page, name, paper):
    """The printed page has the end of every table and all the words of every plot, and no plot is on two sheets."""

    def squeezed(text):
        return "".join(unicodedata.normalize("NFKC", text).split())

    sheets = [squeezed(sheet.extract_text()) for sheet in PdfReader(io.BytesIO(page.pdf(format=paper))).pages]
    for cell in page.locator("tbody tr:last-child > :is(:first-child, :last-child)").all_text_contents():
        assert any(squeezed(cell) in sheet for sheet in sheets), (name, cell)
    for words in page.locator(".js-plotly-plot").evaluate_all(PLOTS_TEXTS):
        assert any(all(squeezed(each) in sheet for each in words) for sheet in sheets), (name, words)
    page.evaluate("layOutForPaper(true)")
    assert page.evaluate(CUT_OFF) == [], name
    page.evaluate("layOutForPaper(false)")


def test_every_page_prints_whole_and_has_no_way_out(every_page):
    templates = {path.stem for path in Path(pages.__file__).with_name("templates").glob("*.html")}
    assert set(every_page) == templates - {"base", "parts"}
    with chromium_page() as (page, requests):
        failures = []
        page.on("pageerror", lambda error: failures.append(error))
        for paper, (name, path) in zip(cycle(["A4", "Letter"]), every_page.items()):
            page.goto(path.as_uri())
            page.wait_for_function(
                "[...document.querySelectorAll('.plotly-graph-div, #bubbles')].every(p => p.querySelector('.modebar'))"
            )
            titles = page.eval_on_selector_all(".modebar-btn", "all => all.map(each => each.dataset.title)")
            assert {title.casefold() for title in titles} == {title.casefold() for title in LOCAL_BUTTONS}, name
            assert not page.locator("form, iframe, object, embed, base, meta[http-equiv=refresh]").count(), name
            assert [each for each in page.evaluate(ADDRESSES) if not each.startswith(("#", "data:"))] == [], name
            assert page.evaluate("window.open('about:blank')") is None and len(page.context.pages) == 1, name
            policy = page.get_attribute("meta[http-equiv=Content-Security-Policy]", "content")
            assert {"default-src 'none'", "form-action 'none'", "base-uri 'none'"} <= set(policy.split("; ")), name
            assert not re.search(r"https?:|\*|connect-src", policy), name
            check_printing(page, name, paper)
            if name == "enrichment":
                assert page.title().startswith("Depletion of") and "fewer" in page.inner_text(".verdict")
        with page.expect_download() as picture:
            page.locator(".modebar-btn").first.dispatch_event("click")
        assert picture.value.suggested_filename.endswith(".png") and not failures
    assert [url for url in requests if not url.startswith(("file:", "blob:", "data:"))] == []


@pytest.mark.parametrize(
    "words",
    [
        ["report", "asthma", "--out"],
        ["enrich", "miR-21", "--plot"],
        ["evaluate", "--out"],
        ["expression", "predict", "genes.tsv", "--model", "absent", "--report"],
        ["expression", "benchmark", "absent.tsv", "--report"],
    ],
    ids=lambda words: " ".join(words[:2]),
)
def test_a_page_under_another_name_is_refused_before_any_work(cli, tmp_path, words):
    outcome = cli(*words, tmp_path / "x.pdf")
    assert outcome.code == 1 and ".html" in outcome.err and not list(tmp_path.iterdir())
