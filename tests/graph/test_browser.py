"""The guide's queries, and the guide itself in Chromium."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import mirgraph
from mirgraph.api.common.names import Names
from mirgraph.api.demo.example import load_comparisons
from mirgraph.graph import schema
from mirgraph.graph.guide import plan_ahead, right_cypher
from mirgraph.graph.names import lookup_cypher
from mirgraph.graph.queries import examples, named_queries, pitfalls
from mirgraph.reports import palette
from tests.support import chromium_page

EXAMPLES = examples(simulated=True)


def typed(graph, kind, texts):
    """What Browser makes of each: a name, or the sentence that says why it has none."""
    answer = f"RETURN coalesce(the_{kind}, {kind}_problem)"
    rows = graph.rows(f"UNWIND $texts AS typed_{kind} {lookup_cypher(kind, kind)} {answer}", texts=texts)
    return dict(zip(texts, (row[0] for row in rows), strict=True))


def guide(graph, name, **values):
    return mirgraph.query(graph, named_queries()[name].for_browser(EXAMPLES | values))


@pytest.fixture
def measured(simulated, example):
    load_comparisons(simulated, example)
    return simulated


def test_every_query_of_the_guide_answers_with_no_warning_empty_column_or_long_number(measured):
    for method in ("ensemble", "fmsm"):
        mirgraph.score(measured, method, top=20)
    mirgraph.score(measured, "dann", cohort="simulated", outcome="cancer", diseases="colon cancer")
    plan_ahead(measured, simulated=True, disease=None)
    address = measured.address
    with measured.driver.session(database=address.database, notifications_min_severity="WARNING") as session:
        for name, query in named_queries().items():
            result = session.run(query.for_browser(EXAMPLES))
            rows = [list(record) for record in result]
            assert not [each for each in result.consume().gql_status_objects if each.is_notification], name
            assert all(any(cell is not None for cell in column) for column in zip(*rows, strict=True)), name
            assert all(round(cell, 2) == cell for row in rows for cell in row if isinstance(cell, float)), name
            assert query.empty not in rows[0], name

    page = (Path(mirgraph.__file__).parents[1] / "docs/schema.md").read_text()
    for pitfall in pitfalls():
        assert measured.rows(right_cypher(pitfall, simulated=True)) and right_cypher(pitfall, simulated=False) in page


def test_where_there_is_no_row_the_guide_says_why(simulated):
    assert "Run `mirgraph score`" in guide(simulated, "best-candidates")["mirna"].item()
    mistyped = guide(simulated, "best-candidates", disease='colon "cancr')
    assert "Did you mean: Colonic Neoplasms" in mistyped["mirna"].item()
    assert set(mirgraph.query(simulated, "mirna-targets", {"mirna": "miR-20002a*"})["arm"]) == {"hsa-miR-20002a-3p"}
    assert set(guide(simulated, "mirna-targets", mirna="MIR20002A 3p")["arm"]) == {"hsa-miR-20002a-3p"}


def test_the_index_of_names_follows_the_users_mappings(simulated, tmp_path):
    (tmp_path / "own.tsv").write_text("name\tmaps_to\nbowel trouble\tCrohn Disease\nprobe 7\tmiR-20001a-5p\n")
    mirgraph.load(simulated, "mapping", tmp_path / "own.tsv")
    found = typed(simulated, "disease", ["Bowel trouble"]) | typed(simulated, "mirna", ["Probe_7"])
    mirgraph.remove(simulated, "mapping")
    assert list(found.values()) == ["Crohn Disease", "hsa-mir-20001a"]
    assert typed(simulated, "disease", ["Bowel trouble"])["Bowel trouble"].startswith("No disease is called")


def test_browser_reads_real_names_as_the_resolver_does(real):
    resolver = Names(real).resolver
    for kind, more in (("disease", ["Sjögren\u2019s syndrome", "NSCLC", "d006333"]), ("mirna", ["MIR29B1", "miR-21*"])):
        written = real.rows(f"MATCH (e:Evidence) RETURN DISTINCT e.{kind}_as_written AS name ORDER BY name")
        texts = [name for (name,) in written[::4] if "[" not in name] + more
        names = [resolver.disease(text).name if kind == "disease" else resolver.mirna(text).mirna for text in texts]
        expected = {text: name for text, name in zip(texts, names, strict=True) if name}
        assert typed(real, kind, list(expected)) == expected and len(expected) > 150
    answers = typed(real, "disease", ["AD", "hart failure"]) | typed(real, "mirna", ["miR-200", "microRNA 223-3p"])
    assert "Alzheimer Disease | Dermatitis, Atopic" in answers["AD"]
    assert "mean: Heart Failure" in answers["hart failure"]
    assert "hsa-mir-200a | hsa-mir-200b" in answers["miR-200"] and answers["microRNA 223-3p"] == "hsa-mir-223"
    assert list(typed(real, "gene", ["p53", "c9orf72"]).values()) == ["TP53", "C9orf72"]


@pytest.mark.parametrize("mirna", ["hsa-mir-223", "hsa-mir-19b"])
def test_the_evidence_slide_gives_the_links_of_the_report(real, mirna):
    shown = guide(real, "candidate-evidence", disease="Alzheimer's disease", mirna=mirna)
    paths = mirgraph.evidence_paths(real, "Alzheimer Disease", mirna, limit=2)
    assert len(paths) > 1 and shown[["kind", "via"]].to_numpy().tolist() == paths[["kind", "via"]].to_numpy().tolist()


def test_browser_opens_on_the_shortlist_keeps_typed_names_and_sends_nothing_out(measured, cli, tmp_path):
    url = cli("db", "browser", "Colon Cancer", "--no-open").out.strip()
    assert cli("db", "browser", "colonic neoplasms", "--no-open").code == 0
    assert mirgraph.runs(measured)["method"].tolist().count("shortlist") == 1
    first = mirgraph.shortlist(measured, "colon cancer").table["mirna"].head(8)
    with chromium_page() as (page, _):
        left, sockets = [], []

        def watch(route):
            local = urlsplit(route.request.url).hostname in ("localhost", "127.0.0.1")
            left.extend([] if local else [route.request.url])
            route.continue_() if local else route.abort()

        # A request that the page's policy blocks never reaches this.
        page.context.route("**/*", watch)
        page.on("websocket", lambda socket: sockets.append(urlsplit(socket.url).hostname))
        page.set_default_timeout(60_000)
        page.goto(url.replace("http://localhost", "http://127.0.0.1"))
        page.get_by_test_id("password").fill(measured.server.password)
        page.get_by_test_id("connect").click()
        page.locator("g.relationship", has_text="rank 8").wait_for()
        page.screenshot(path=tmp_path / "browser.png")

        assert set(first) < {re.sub(r"\s", "", text) for text in page.locator("g.node").all_text_contents()}
        colours = [line.get_attribute("fill") for line in page.locator("g.relationship path.b-outline").all()]
        assert colours.count(palette.PREDICTED) == 8 and {palette.KNOWN, palette.MEASURED} < set(colours)

        page.locator("input[data-box=disease]").fill('hart "failure')
        page.locator("#shortlist > button").click()
        page.get_by_text("Did you mean: Heart Failure").wait_for()
        page.locator("input[data-box=disease]").fill("asthma")
        page.get_by_test_id("guideNextSlide").click()
        page.locator("input[data-box=mirna]").fill("MIR20007A")
        page.get_by_test_id("guideNextSlide").click()
        assert [box.input_value() for box in page.locator(".mirgraph input").all()] == [
            "asthma",
            "MIR20007A",
        ]
        page.locator("input[data-box=mirna]").press("Enter")
        via = guide(measured, "candidate-evidence", disease="asthma", mirna="hsa-mir-20007a")["via"].iloc[-1]
        page.get_by_test_id("frame").first.get_by_text(via).first.wait_for()
    assert left == [] and set(sockets) == {"localhost"}


def test_edges_in_browser_have_the_colours_of_the_pages():
    kinds = (schema.ASSOCIATED_WITH, schema.CHANGED_IN, schema.PREDICTED_ASSOC)
    assert [kind.colour for kind in kinds] == [palette.KNOWN, palette.MEASURED, palette.PREDICTED]
