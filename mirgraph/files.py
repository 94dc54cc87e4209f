"""Writing a file so that a failure never leaves half of it, or destroys the one before."""

import os
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from mirgraph.errors import InputError

PAGE_SUFFIXES = (".html", ".htm")


def check_destination(path: str | Path) -> Path:
    """Refuse a path that cannot be written. Call it before long work, so that the work is not lost."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give a file name.")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file. Give a file name.")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"Cannot write {path}: the folder {path.parent} is missing or read-only. Choose another.")
    return path


def check_folder(path: str | Path) -> Path:
    """Refuse a folder that can neither be written to nor be made."""
    path = Path(path)
    nearest = next(each for each in (path, *path.absolute().parents) if each.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot write to {path}: {nearest} is a file, or read-only. Choose another folder.")
    return path


def check_page_path(path: str | Path) -> Path:
    """Refuse a path for a web page that cannot be written, or whose name promises another kind of file."""
    path = check_destination(path)
    if path.suffix.lower() not in PAGE_SUFFIXES:
        raise InputError(
            f"This writes a web page, so its name must end in .html, not {path.name!r}. "
            "A browser can print the page to PDF, and each plot's camera button saves a picture."
        )
    return path


def distinct_paths(outputs: Iterable[Path], inputs: Sequence[str | Path]) -> None:
    """Refuse outputs that would overwrite each other, an input, or a file in a folder that is an input."""
    taken = set()
    for path in outputs:
        folders = [each for each in inputs if isinstance(each, Path) and path.is_file()]
        is_input = any(_same(path, each) for each in inputs) or any(_same(path.parent, each) for each in folders)
        if is_input or path.resolve() in taken:
            raise InputError(f"{path} is also another file of this command, and would be overwritten. Rename it.")
        taken.add(path.resolve())


def _same(path: Path, other: str | Path) -> bool:
    """Also by a link, or in other letter case where the disk ignores it. `other` may be any text."""
    try:
        return path.samefile(Path(other).expanduser())
    except (OSError, ValueError, RuntimeError):
        return False


@contextmanager
def replacing(path: str | Path, *, private: bool = False) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` on success. Only its owner can read a `private` file."""
    path = check_destination(path)
    draft = path.with_name(f".{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        draft.touch(mode=0o600 if private else 0o666, exist_ok=False)
        yield draft
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        draft.unlink(missing_ok=True)
