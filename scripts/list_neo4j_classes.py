"""Remake the list of the classes that Neo4j loads to import, start and run the demo. Run it when the jars change."""

import gzip
import os
import tempfile
from pathlib import Path

import mirgraph
from mirgraph.api.etl import loading
from mirgraph.graph.server.archive import CLASSES

LONGEST_LINE = 4096
"""Java lists some lambdas in longer lines than it can read."""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"MIRGRAPH_HOME": folder, "JAVA_TOOL_OPTIONS": f"-XX:DumpLoadedClassList={folder}/%p.classes"}
        with mirgraph.demo() as graph:
            mirgraph.stop(graph)
        loading.LARGE_BYTES = 0
        with mirgraph.connect(Path(folder, "imported")) as imported:
            mirgraph.load(imported, "all", data_dir=graph.home / "example")
            mirgraph.stop(imported)
        lines = [line for file in Path(folder).glob("*.classes") for line in file.read_text().splitlines()]
    # Ids are those of one process, and only classes from other loaders, which have a source, need them.
    names = {line.partition(" id: ")[0] for line in lines if " source: " not in line and len(line) < LONGEST_LINE}
    # What begins with @ refers to the classes, and so comes after them.
    ordered = sorted((name for name in names if not name.startswith("#")), key=lambda name: (name[0] == "@", name))
    CLASSES.write_bytes(gzip.compress("".join(f"{name}\n" for name in ordered).encode(), mtime=0))


if __name__ == "__main__":
    main()
