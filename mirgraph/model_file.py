"""Saved models: a zip file of one JSON manifest and NumPy arrays. Opening one never runs code.

A model is a tree of dataclasses, each saved under its tag and its fields' names. A class may be renamed or moved, and a
field added with a default. Changing a tag, or renaming or removing a field, needs a step in `model_migrations`.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from mirgraph.errors import InputError
from mirgraph.files import replacing
from mirgraph.model_migrations import MIGRATIONS

FORMAT = "mirgraph model"
VERSION = 3
MANIFEST = "manifest.json"
MOST_BYTES = 4 * 2**30

T = TypeVar("T")


@dataclass(frozen=True)
class ModelKind(Generic[T]):
    root: type[T]
    tags: Mapping[type, str]
    """The tag of the root, and of every dataclass that it may hold. No other is saved or opened."""
    maker: str
    """The command that saves one."""


def save_model(model: T, kind: ModelKind[T], path: str | Path, *, private: bool = False) -> Path:
    with replacing(path, private=private) as draft:
        draft.write_bytes(model_bytes(model, kind))
    return Path(path)


def model_bytes(model: T, kind: ModelKind[T]) -> bytes:
    """A dataclass of numbers, text, lists, mappings, arrays, tables without an index, and further dataclasses."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:

        def entry(name: str) -> Any:
            # A bare ZipInfo carries no time, so the same model gives the same bytes.
            info = zipfile.ZipInfo(name)
            info.compress_type = zipfile.ZIP_DEFLATED
            return archive.open(info, "w", force_zip64=True)

        def encode(value: Any) -> object:
            if is_dataclass(value):
                parts = {each.name: encode(getattr(value, each.name)) for each in fields(value)}
                return {"part": kind.tags[type(value)], "fields": parts}
            if isinstance(value, pd.DataFrame):
                return {"table": [[name, encode(column.to_numpy())] for name, column in value.items()]}
            if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
                with entry(name := f"{len(archive.filelist)}.npy") as member:
                    np.save(member, value, allow_pickle=False)
                return {"array": name}
            if isinstance(value, np.ndarray):
                return {"text": pd.array(value, object).to_numpy(na_value=None).tolist()}
            if isinstance(value, dict):
                return {"mapping": {key: encode(part) for key, part in value.items()}}
            if isinstance(value, list | tuple):
                return {"tuple" if isinstance(value, tuple) else "list": [encode(part) for part in value]}
            return value.item() if isinstance(value, np.generic) else value

        manifest = {"format": FORMAT, "version": VERSION, "written_by": version("mirgraph"), "model": encode(model)}
        with entry(MANIFEST) as member:
            member.write(json.dumps(manifest).encode())
    return buffer.getvalue()


def load_model(source: str | Path | bytes, kind: ModelKind[T]) -> T:
    """Open a saved model of this or any earlier format."""
    path = "The stored model" if isinstance(source, bytes) else source
    classes, maker = {tag: part for part, tag in kind.tags.items()}, kind.maker

    def decode(value: Any) -> Any:
        match value:
            case {"part": tag, "fields": saved}:
                return classes[tag](**{key: decode(part) for key, part in saved.items()})
            case {"table": columns}:
                return pd.DataFrame({name: decode(column) for name, column in columns})
            case {"array": name}:
                with archive.open(name) as member:
                    return np.load(member, allow_pickle=False)
            case {"text": cells}:
                return np.array(cells, dtype=object)
            case {"mapping": saved}:
                return {key: decode(part) for key, part in saved.items()}
            case {"list": saved}:
                return list(map(decode, saved))
            case {"tuple": saved}:
                return tuple(map(decode, saved))
        return value

    try:
        with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as archive:
            if sum(info.file_size for info in archive.filelist) > MOST_BYTES:
                raise InputError(f"{path} unpacks to more than {MOST_BYTES >> 30} GB, which is the limit for a model.")
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] == FORMAT and manifest["version"] > VERSION:
                raise InputError(
                    f"{path} has format version {manifest['version']}, and this mirgraph reads up to {VERSION}. "
                    "Upgrade mirgraph."
                )
            tree = manifest["model"]
            for step in range(manifest["version"], VERSION):
                tree = MIGRATIONS[step](tree)
            if tree["part"] != kind.tags[kind.root]:
                raise InputError(f"{path} is another kind of model. Give a file that `{maker}` saved.")
            model: T = decode(tree)
            return model
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}. `{maker}` saves such a file.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{path} is damaged, or is not a saved model. Give a file that `{maker}` saved.") from error
