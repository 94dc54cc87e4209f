"""Dumps of the managed server: a zip of Neo4j's own dump and a manifest, so that damage shows before any harm."""

import json
import shutil
import zipfile
from pathlib import Path

from mirgraph.errors import DatabaseError, InputError
from mirgraph.files import replacing
from mirgraph.graph.schema import SCHEMA_VERSION
from mirgraph.graph.server.process import Server

MANIFEST, DUMP = "mirgraph.json", "neo4j.dump"


def write_dump(server: Server, path: Path) -> None:
    """Dump the store, which stops the server."""
    with server.scratch() as scratch:
        server.halt()
        if complaint := server.admin("database", "dump", "neo4j", f"--to-path={scratch}"):
            raise DatabaseError(f"Neo4j could not dump the graph: {complaint}")
        with replacing(path, private=True) as draft, zipfile.ZipFile(draft, "w") as archive:
            archive.writestr(MANIFEST, json.dumps({"format": "mirgraph dump", "version": SCHEMA_VERSION}))
            archive.write(scratch / DUMP, DUMP)


def restore_dump(server: Server, path: Path) -> None:
    """Replace the store. Neo4j destroys a store on loading a bad dump over it, so load elsewhere, then swap."""
    with server.scratch() as scratch:
        _unpack(path, scratch / DUMP)
        if complaint := server.admin("database", "load", "neo4j", f"--from-path={scratch}", folder=scratch):
            raise InputError(f"Neo4j cannot load {path}: {complaint} The graph is unchanged.")
        server.take_store(scratch / "data")


def _unpack(path: Path, target: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
                raise ValueError("it was repacked")
            version = int(json.loads(archive.read(MANIFEST))["version"])
            if version > SCHEMA_VERSION:
                raise InputError(f"{path} has format version {version}, from a later mirgraph. Upgrade to open it.")
            with archive.open(DUMP) as source, target.open("wb") as sink:
                shutil.copyfileobj(source, sink)
    except (zipfile.BadZipFile, KeyError, ValueError, TypeError, EOFError, RuntimeError) as error:
        raise InputError(
            f"{path} is damaged, or not from `mirgraph db dump` ({error}). The graph is unchanged. Use another copy."
        ) from error
