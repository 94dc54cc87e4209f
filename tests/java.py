"""Settings that suit servers which live for minutes, and start some twenty times a run."""

from mirgraph.graph.server.config import BRIEF_JAVA

KEEP_PLANS = "dbms.cypher.min_replan_interval=1000h\n"
"""Tests empty and fill a graph all the time, and each time Neo4j would plan every statement again."""


def java_options(brief=True):
    """The value of JAVA_TOOL_OPTIONS."""
    return " ".join(BRIEF_JAVA if brief else [])
