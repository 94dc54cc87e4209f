"""What Neo4j Browser shows on connecting: mirgraph's colours and captions, and a guide."""

import json
from html import escape

from mirgraph.graph.kinds import edge_kinds, node_kinds
from mirgraph.graph.queries import examples, named_queries

LIGHT = 450
"""A colour whose three parts sum to more takes black text."""
SCHEMA = """\
(:MiRNA)-[:ASSOCIATED_WITH {sources, pmids}]->(:Disease)-[:IS_A]->(:Disease)
(:MiRNA)-[:PREDICTED_ASSOC {method, score, rank, known_for}]->(:Disease)
(:MiRNA)-[:CONFIRMED_FOR {sources}]->(:Disease)
(:MiRNA)-[:PROGNOSTIC_IN {hazard_ratio, fdr, endpoint, context}]->(:Disease)
(:MiRNA)-[:HAS_EVIDENCE]->(:Evidence {pmid, description})-[:SUPPORTS]->(:Disease)
(:MiRNA)-[:IN_FAMILY]->(:Family)     (:MiRNA)-[:HAS_HAIRPIN]->(:Hairpin)
(:MiRNA)-[:HAS_MATURE]->(:MatureMiRNA)-[:TARGETS {support, pmids}]->(:Gene {symbol})
(:Gene)-[:ANNOTATED_WITH]->(:GOTerm)     (:Gene)-[:IN_PATHWAY]->(:Pathway)
(:Gene)-[:IMPLICATED_IN {confidence}]->(:Disease)
(:Cohort)<-[:IN_COHORT]-(:Patient)-[:HAS_VISIT]->(:Visit)
(:Study)<-[:IN_STUDY]-(:Sample)-[:FROM_PATIENT]->(:Patient)
(:Cohort|Study)-[:MEASURES {column}]->(:MiRNA|Hairpin|MatureMiRNA)
(:Patient)-[:PREDICTED_RISK]->(:Disease)     (:Patient)-[:SIMILAR_TO]->(:Patient)"""


def browser_style() -> str:
    """The argument of Browser's `:style` command."""
    rules: dict[str, dict[str, str]] = {
        "node": {"diameter": "50px", "color": "#A5ABB6", "border-width": "0px", "font-size": "10px"},
        "relationship": {"color": "#A5ABB6", "shaft-width": "1px", "font-size": "8px", "padding": "3px"},
    }
    rules["relationship"] |= {"text-color-external": "#000000", "text-color-internal": "#FFFFFF", "caption": "<type>"}
    for kind in node_kinds():
        if look := kind.look:
            text = "#000000" if sum(bytes.fromhex(look.colour[1:])) > LIGHT else "#FFFFFF"
            rule = {"color": look.colour, "border-color": look.colour, "text-color-internal": text}
            rules[f"node.{kind.label}"] = rule | {"diameter": f"{look.diameter}px", "caption": f"{{{kind.title}}}"}
    rules |= {f"relationship.{k.type}": {"color": k.colour, "shaft-width": "2px"} for k in edge_kinds() if k.colour}
    return json.dumps(rules)


def _slide(title: str, aside: str, body: str) -> str:
    return (
        f'<slide class="row-fluid"><div class="col-sm-3"><h3>{escape(title)}</h3><p>{aside}</p></div>'
        f'<div class="col-sm-9">{body}</div></slide>\n'
    )


def browser_guide(simulated: bool) -> str:
    """The page that Browser's `:play` command shows."""

    def runnable(cypher: str) -> str:
        return f'<figure><pre class="pre-scrollable code runnable">{escape(cypher)}</pre></figure>'

    queries, values = list(named_queries().values()), examples(simulated)
    welcome = (
        ("<b>All data in this graph is simulated.</b> " if simulated else "")
        + "Click a query, change the names in it, and run it. The arrows below lead to the schema and "
        f"{len(queries) - 1} more questions. Orange edges are predictions, not findings."
    )
    slides = [
        _slide("mirgraph", welcome, f"<p>{escape(queries[0].question)}</p>{runnable(queries[0].filled_in(values))}"),
        _slide(
            "The schema", "Names are MeSH headings, miRBase names and HGNC symbols.", f"<pre>{escape(SCHEMA)}</pre>"
        ),
        *(
            _slide(query.question, f"Also <code>mirgraph query {query.name}</code>", runnable(query.filled_in(values)))
            for query in queries[1:]
        ),
    ]
    return f'<article class="guide"><carousel class="deck container-fluid">\n{"".join(slides)}</carousel></article>\n'
