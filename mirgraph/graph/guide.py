"""What Neo4j Browser shows on connecting: mirgraph's colours and captions, and a guide in its sidebar."""

import json
import re
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mirgraph.graph.kinds import edge_kinds, node_kinds
from mirgraph.graph.queries import PARAMETER, Query, examples, named_queries, pitfalls, slides
from mirgraph.graph.schema import ASSOCIATED_WITH, CHANGED_IN, PREDICTED_ASSOC

if TYPE_CHECKING:
    from mirgraph.graph.client import Client

GUIDE = "mirgraph.html"
LONG_QUERY = 10
"""In lines."""
LIGHT = 450
"""A colour whose three parts sum to more takes black text."""
CAPTIONS = {ASSOCIATED_WITH: "known", CHANGED_IN: " ", PREDICTED_ASSOC: "rank {rank}"}
MEANINGS = {
    ASSOCIATED_WITH: "known from papers",
    CHANGED_IN: "changed in the largest study",
    PREDICTED_ASSOC: "a candidate",
}
BOXES = {
    "disease": "Disease",
    "mirna": "miRNA",
    "other_mirna": "Other miRNA",
    "gene": "Gene",
    "cohort": "Cohort",
    "patient": "Patient",
}
EXACT = {"disease": ("Carcinoma, Hepatocellular", "Colonic Neoplasms"), "mirna": ("hsa-mir-223", "hsa-mir-20002a")}
"""Names as the graph has them: on a real graph, and on the simulated example."""
SCHEMA = """\
(:MiRNA)-[:ASSOCIATED_WITH {pmids}]->(:Disease)-[:IS_A]->(:Disease)
(:MiRNA)-[:PREDICTED_ASSOC {method, score, rank}]->(:Disease)
(:MiRNA)-[:CHANGED_IN {log2_fold_change, fdr}]->(:Comparison)
(:Comparison {material})-[:ABOUT]->(:Disease)
(:MiRNA)-[:CONFIRMED_FOR {sources}]->(:Disease)
(:MiRNA)-[:PROGNOSTIC_IN {hazard_ratio, fdr}]->(:Disease)
(:MiRNA)-[:HAS_EVIDENCE]->(:Evidence)-[:SUPPORTS]->(:Disease)
(:Family)<-[:IN_FAMILY]-(:MiRNA)-[:HAS_HAIRPIN]->(:Hairpin)
(:MiRNA)-[:HAS_MATURE]->(:MatureMiRNA)
(:MatureMiRNA)-[:TARGETS {support, pmids}]->(:Gene {symbol})
(:MatureMiRNA)-[:PREDICTED_TARGET {score}]->(:Gene)
(:GOTerm)<-[:ANNOTATED_WITH]-(:Gene)-[:IN_PATHWAY]->(:Pathway)
(:Gene)-[:IMPLICATED_IN {confidence}]->(:Disease)
(:Cohort)<-[:IN_COHORT]-(:Patient)-[:HAS_VISIT]->(:Visit)
(:Study)<-[:IN_STUDY]-(:Sample)-[:FROM_PATIENT]->(:Patient)
(:Cohort|Study)-[:MEASURES]->(:MiRNA|Hairpin|MatureMiRNA)
(:Disease)<-[:PREDICTED_RISK]-(:Patient)-[:SIMILAR_TO]->(:Patient)"""


def browser_style() -> str:
    """The argument of Browser's `:style` command."""
    rules: dict[str, dict[str, str]] = {
        "node": {"diameter": "50px", "color": "#A5ABB6", "border-width": "0px", "font-size": "10px"},
        "relationship": {"color": "#A5ABB6", "shaft-width": "1px", "font-size": "11px", "padding": "3px"},
    }
    rules["relationship"] |= {"text-color-external": "#000000", "text-color-internal": "#FFFFFF", "caption": "<type>"}
    for kind in node_kinds():
        if look := kind.look:
            text = "#000000" if sum(bytes.fromhex(look.colour[1:])) > LIGHT else "#FFFFFF"
            rule = {"color": look.colour, "border-color": look.colour, "text-color-internal": text}
            rules[f"node.{kind.label}"] = rule | {"diameter": f"{look.diameter}px", "caption": f"{{{kind.title}}}"}
    for edge in (each for each in edge_kinds() if each.colour):
        rule = {"color": str(edge.colour), "shaft-width": "2px", "caption": CAPTIONS.get(edge, "<type>")}
        rules[f"relationship.{edge.type}"] = rule
    return json.dumps(rules)


def opening_commands(http: int) -> str:
    """What Browser runs after the login."""
    # Left on, autoComplete adds every other edge between a picture's nodes, such as those of other methods.
    return f"style {browser_style()}; config autoComplete: false; guide http://localhost:{http}/browser/{GUIDE}"


def _box(parameter: str) -> str:
    return parameter.removeprefix("broad_")


def _with_code(text: str) -> str:
    return re.sub(r"`(.+?)`", r"<code>\1</code>", escape(text))


def _runnable(html: str) -> str:
    return f'<pre class="code runnable">{html}</pre>'


def _question(query: Query, values: dict[str, Any]) -> str:
    def literal(match: re.Match[str]) -> str:
        return f'<span data-box="{_box(match[1])}">{escape(json.dumps(values[match[1]]))}</span>'

    marked = query.for_browser(values | {name: f"@{name}@" for name in query.typed})
    cypher = re.sub(r'"@(\w+)@"', literal, escape(marked, quote=False))
    return (
        f'<div class="question" id="{query.name}"><button>{escape(query.question)}</button><details>'
        f"<summary>Cypher</summary><p>Also <code>mirgraph query {query.name}</code></p>"
        f"{_runnable(cypher)}</details></div>"
    )


def _slide(title: str, body: str) -> str:
    return f'<slide><div class="mirgraph"><h3>{escape(title)}</h3>{body}</div></slide>\n'


def _questions(title: str, values: dict[str, Any]) -> str:
    queries = [query for query in named_queries().values() if query.slide == title]
    used = {_box(name) for query in queries for name in query.typed}
    boxes = (
        f'<label><span>{words}</span><input data-box="{box}" value="{escape(values[box])}" spellcheck="false"></label>'
        for box, words in BOXES.items()
        if box in used
    )
    return "".join([*boxes, *(_question(query, values) for query in queries)])


def right_cypher(pitfall: dict[str, str], simulated: bool) -> str:
    return PARAMETER.sub(lambda match: json.dumps(EXACT[match[1]][simulated]), pitfall["right"])


def browser_guide(simulated: bool) -> str:
    """The page that Browser's `:guide` command shows."""
    keys = " ".join(
        f'<span style="white-space: nowrap"><span class="key" style="background: {kind.colour}"></span>{words}</span>'
        for kind, words in MEANINGS.items()
    )
    welcome = "<b>All data in this graph is simulated.</b> " * simulated + (
        "Type a name, and click a question. The other slides start from a miRNA or a gene, and keep the names."
    )
    closing = f"<p>Lines in a picture: {keys}</p><p>If this guide is closed, reload the page to bring it back.</p>"
    bodies = [f"{_questions(title, examples(simulated))}<p>{_with_code(note)}</p>" for title, note in slides().items()]
    bodies[0] = f"<p>{welcome}</p>{bodies[0]}{closing}"
    pages = list(map(_slide, slides(), bodies))
    mistakes = (f"<p>{escape(p['mistake'])}</p>{_runnable(escape(right_cypher(p, simulated)))}" for p in pitfalls())
    pages.append(
        _slide("Your own Cypher", f"<pre>{escape(SCHEMA)}</pre><h4>Five common mistakes</h4>{''.join(mistakes)}")
    )
    return f'<title>mirgraph</title><article class="guide"><carousel>\n{"".join(pages)}</carousel></article>\n'


def plan_ahead(client: "Client", simulated: bool, disease: str | None) -> None:
    """Have the server plan the longest queries, which takes it seconds the first time, while the user logs in."""
    values = examples(simulated) | ({"disease": disease} if disease else {})
    for query in named_queries().values():
        if query.cypher.count("\n") > LONG_QUERY:
            client.rows(f"EXPLAIN {query.for_browser(values)}")


def browser_files(simulated: bool) -> dict[str, str]:
    """What is added to Browser's folder, by name."""
    own = {f"mirgraph.{end}": Path(__file__).with_suffix(f".{end}").read_text("utf-8") for end in ("js", "css")}
    return own | {GUIDE: browser_guide(simulated)}


def with_guide(index: str) -> str:
    """Browser's index.html, which then loads the guide's script and style."""
    return index.replace(
        "</head>", '<link rel="stylesheet" href="mirgraph.css"><script src="mirgraph.js"></script></head>'
    )
