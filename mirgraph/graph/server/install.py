"""Fetching the server's jars, and unpacking Browser with mirgraph's guide, into the user's cache."""

import hashlib
import logging
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import metadata
from pathlib import Path, PurePosixPath

import pooch
from filelock import FileLock

from mirgraph import settings
from mirgraph.errors import DownloadError
from mirgraph.graph.guide import browser_files, with_guide

log = logging.getLogger(__name__)
JARS = Path(__file__).with_name("jars.txt")
BROWSER_JAR = "neo4j-browser"


def fetch_jars(listing: Path = JARS) -> list[Path]:
    """The verified jars. Those that are missing or damaged are fetched."""
    folder = settings.cache() / "neo4j" / "lib"
    folder.mkdir(parents=True, exist_ok=True)
    checksums = dict(line.split() for line in listing.read_text().splitlines())
    paths = {name: folder / PurePosixPath(name).name for name in checksums}
    with FileLock(folder / ".lock"):
        missing = [
            name for name, path in paths.items() if not path.exists() or pooch.file_hash(path) != checksums[name]
        ]
        if missing:
            _download({name: checksums[name] for name in missing}, folder)
    return list(paths.values())


def _download(checksums: dict[str, str], folder: Path) -> None:
    from rich.console import Console
    from rich.progress import track

    urls = dict(each.split(", ") for each in metadata("mirgraph").get_all("Project-URL", []))
    repository = (settings.setting("MAVEN_URL") or urls["Neo4j jars"]).rstrip("/")
    log.info("Fetching %d files of Neo4j Community (GPL-3.0) into %s. This happens once.", len(checksums), folder)
    pooch.get_logger().setLevel(logging.ERROR)
    names = {PurePosixPath(name).name: name for name in checksums}
    store = pooch.create(
        folder,
        repository,
        registry={short: checksums[name] for short, name in names.items()},
        urls={short: f"{repository}/{name}" for short, name in names.items()},
        retry_if_failed=2,
    )
    pool = ThreadPoolExecutor(6)
    try:
        fetched = pool.map(store.fetch, names)
        for _ in track(fetched, "Neo4j", total=len(names), console=Console(stderr=True), transient=True):
            pass
    except (OSError, ValueError) as error:
        raise DownloadError(
            f"Could not fetch Neo4j from {repository}: {error}\nRun the command again to resume. MIRGRAPH_MAVEN_URL "
            "can name a Maven mirror, and MIRGRAPH_NEO4J_URI a server that you already have."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def class_path(simulated: bool) -> list[Path]:
    """All that the server needs. Neo4j serves the first `browser/` folder on it, so the jar is replaced by a copy.

    The copy comes last, since Java can use an archive of classes only for jars that precede any folder.
    """
    jars = fetch_jars()
    browser = next(jar for jar in jars if jar.name.startswith(BROWSER_JAR))
    added = browser_files(simulated)
    digest = hashlib.sha256(repr((browser.name, added)).encode()).hexdigest()[:12]
    web = browser.parent.parent / f"web-{digest}"
    with FileLock(web.parent / ".lock"):
        if not web.exists():
            draft = web.with_suffix(".draft")
            shutil.rmtree(draft, ignore_errors=True)
            with zipfile.ZipFile(browser) as archive:
                archive.extractall(draft, [name for name in archive.namelist() if name.startswith("browser/")])
            index = with_guide((draft / "browser/index.html").read_text("utf-8"))
            for name, text in (added | {"index.html": index}).items():
                (draft / "browser" / name).write_text(text, encoding="utf-8")
            draft.rename(web)
    return [*(jar for jar in jars if jar != browser), web]
