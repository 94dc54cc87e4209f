"""The index by which Cypher, in Browser, finds what a typed name means.

Each disease, miRNA and arm has a node with the keys of all the names that the resolver gives it. A key is a name's
words, sorted. `etl/names/index.py` makes the keys in Python, and the Cypher here makes the same of what is typed.
"""

import json

from mirgraph.graph.schema import NAME

REPLACED = {
    "disease": [("'s", ""), ("\u2019s", "")],
    "mirna": [
        *[("microrna", "mir"), ("mirna", "mir"), ("mirlet", "let"), ("hsa", " "), ("has", " ")],
        *[("mir", " mir "), ("let", " let "), ("*", " star ")],
    ],
}
"""In a lower-case name, in this order, before it is split into words."""
INDEX = f"mirgraph_{NAME.label}_words"
SUGGESTIONS, MOST_MEANINGS, MOST_WORDS = 5, 12, 12
SHORTEST_WITH_SLIPS = 4

_INDEXED = """\
  WITH {typed} AS typed
  WITH typed, reduce(s = normalize(toLower(typed), NFKD), pair IN {replaced} | replace(s, pair[0], pair[1])) AS text
  WITH typed, reduce(s = '', c IN split(text, '') | s + CASE WHEN c =~ '[\\\\p{{L}}\\\\p{{N}}]' THEN c
       WHEN c =~ '\\\\p{{M}}' THEN '' ELSE ' ' END) AS text
  WITH typed, COLLECT {{ UNWIND split(text, ' ') AS w WITH w WHERE w <> '' RETURN w ORDER BY w LIMIT {words} }} AS words
  WITH typed, words, COLLECT {{
    CALL db.index.fulltext.queryNodes('{index}', reduce(q = '+kind:{kind}', w IN words | q + ' +keys:' + w)) YIELD node
    WHERE any(key IN node.keys WHERE split(key, ' ') = words) RETURN node ORDER BY node.name }} AS found
  WITH typed, words, CASE found WHEN [] THEN COLLECT {{
    MATCH (n:{label}) WHERE toLower(n.name) = toLower(trim(typed)) RETURN n {{.name}} }} ELSE found END AS found
  WITH typed, found, CASE found WHEN [] THEN COLLECT {{
    CALL db.index.fulltext.queryNodes('{index}', reduce(q = '+kind:{kind} +keys:(0', w IN words |
      q + ' ' + w + '^2 ' + w + CASE WHEN size(w) < {slips} THEN '~1' ELSE '~ ' + w + '*' END) + ')') YIELD node
    RETURN DISTINCT node.name LIMIT {suggestions} }} ELSE [n IN found[..{meanings}] | n.name] END AS near
"""
_GENE = """\
  WITH {typed} AS typed
  WITH typed, COLLECT {{ MATCH (g:Gene {{symbol: toUpper(trim(typed))}}) RETURN {{name: g.symbol}} }} AS found
  WITH typed, CASE found WHEN [] THEN COLLECT {{
    MATCH (g:Gene) WHERE any(name IN [g.symbol] + g.aliases WHERE toUpper(name) = toUpper(trim(typed)))
    RETURN {{name: g.symbol}} }} ELSE found END AS found
  WITH typed, found, CASE found WHEN [] THEN COLLECT {{
    MATCH (g:Gene) WHERE g.symbol STARTS WITH left(toUpper(trim(typed)), 3) RETURN g.symbol LIMIT {suggestions} }}
    ELSE [g IN found[..{meanings}] | g.name] END AS near
"""
_ANSWER = """\
  WITH typed, found, CASE size(found) WHEN 1 THEN found[0] END AS one,
       substring(reduce(s = '', name IN near | s + ' | ' + name), 3) AS near
  RETURN one.name AS the_{name}, {arm}CASE
    WHEN size(found) > 1 THEN typed + ' can mean: ' + near + '. Type one of these.'
    WHEN found = [] THEN 'No {noun} is called ' + typed + '.' +
      CASE near WHEN '' THEN '' ELSE ' Did you mean: ' + near + '?' END
  END AS {name}_problem
"""


def index_part(kind: str) -> str:
    return f"{kind} names"


def lookup_cypher(kind: str, name: str) -> str:
    """A subquery from the variable `typed_NAME` to `the_NAME`, a node's name, or else `NAME_problem`, a sentence.

    `kind` is "disease", "mirna" or "gene". The name "mirna" also gives `the_arm`, which is null unless one is typed.
    """
    noun = kind.replace("mirna", "miRNA")
    body = ((_GENE if kind == "gene" else _INDEXED) + _ANSWER).format(
        typed=f"typed_{name}",
        name=name,
        kind=kind,
        noun=noun,
        label=noun[0].upper() + noun[1:],
        replaced=json.dumps(REPLACED.get(kind)),
        index=INDEX,
        arm="one.arm AS the_arm, " * (name == "mirna"),
        words=MOST_WORDS,
        slips=SHORTEST_WITH_SLIPS,
        suggestions=SUGGESTIONS,
        meanings=MOST_MEANINGS,
    )
    return f"CALL (typed_{name}) {{\n{body}}}"
