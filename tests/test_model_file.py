import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mirgraph.algorithms.methods.ensemble.trained import ENSEMBLE_MODEL
from mirgraph.api.expression.prediction import EXPRESSION_MODEL
from mirgraph.api.panel.saved import PANEL_MODEL
from mirgraph.errors import InputError
from mirgraph.model_file import MANIFEST, VERSION, ModelKind, load_model, model_bytes, save_model
from mirgraph.model_migrations import FEATURES_OF_1, TAGS_OF_1


@dataclass
class Inner:
    weights: np.ndarray


@dataclass
class Outer:
    parts: dict
    table: pd.DataFrame
    names: tuple


MODEL = Outer(
    {"class": Inner(np.eye(2, dtype=np.float16)), "none": None, "number": np.float64(0.1)},
    pd.DataFrame({"name": ["é", None], "value": [1.5, np.nan], "flag": [True, False]}),
    ("a", "b"),
)


TAGS = {Outer: "outer", Inner: "inner"}
KIND = ModelKind(Outer, TAGS, "mirgraph make")


def load(source, root=Outer, tags=TAGS):
    return load_model(source, ModelKind(root, tags, KIND.maker))


def with_member(name, content):
    with (
        zipfile.ZipFile(io.BytesIO(model_bytes(MODEL, KIND))) as old,
        zipfile.ZipFile(buffer := io.BytesIO(), "w") as new,
    ):
        for member in old.namelist():
            new.writestr(member, content if member == name else old.read(member))
    return buffer.getvalue()


def test_a_model_comes_back_as_it_was_saved(tmp_path):
    back = load(save_model(MODEL, KIND, tmp_path / "m", private=True))
    pd.testing.assert_frame_equal(back.table, MODEL.table)
    assert back.parts["class"].weights.dtype == np.float16 and back.parts["number"] == 0.1 and back.names == ("a", "b")
    assert model_bytes(back, KIND) == (tmp_path / "m").read_bytes()
    assert (tmp_path / "m").stat().st_mode & 0o077 == 0


def test_a_model_opens_after_its_classes_are_renamed():
    @dataclass
    class Renamed:
        weights: np.ndarray

    back = load(model_bytes(MODEL, KIND), tags={Outer: "outer", Renamed: "inner"})
    assert isinstance(back.parts["class"], Renamed)


def contents(source):
    """The format version, and every array and plain value, in order."""
    with zipfile.ZipFile(source) as archive:
        manifest = json.loads(archive.read(MANIFEST))

        def leaves(value):
            if isinstance(value, dict) and set(value) == {"array"}:
                return [np.load(io.BytesIO(archive.read(value["array"]))).tobytes()]
            if isinstance(value, dict):
                return leaves(list(value.get("fields", value).values()))
            return [leaf for part in value for leaf in leaves(part)] if isinstance(value, list) else [value]

        return manifest["version"], leaves(manifest["model"])


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("api/saved/simulated_v1.panel", PANEL_MODEL),
        ("api/saved/simulated_v2.panel", PANEL_MODEL),
        ("api/saved/simulated_v1.mirbiom", EXPRESSION_MODEL),
        ("algorithms/methods/ensemble/simulated-v1.model", ENSEMBLE_MODEL),
    ],
)
def test_a_file_of_an_earlier_format_opens_whole_and_is_saved_again_in_the_present_format(name, kind, tmp_path):
    old = Path(__file__).parent / name
    new = save_model(load_model(old, kind), kind, tmp_path / "again")
    (old_version, before), (new_version, after) = contents(old), contents(new)
    assert f"v{old_version}." in name and new_version == VERSION
    # Fields that were added since may stand among the old ones.
    remaining = iter(map(repr, after))
    assert all(repr(FEATURES_OF_1.get(leaf, leaf)) in remaining for leaf in before)
    assert model_bytes(load_model(new, kind), kind) == new.read_bytes()


def test_every_class_of_format_1_has_a_present_part():
    present = {tag for kind in (PANEL_MODEL, EXPRESSION_MODEL, ENSEMBLE_MODEL) for tag in kind.tags.values()}
    assert set(TAGS_OF_1.values()) <= present


def test_a_newer_format_asks_for_an_upgrade():
    with pytest.raises(InputError, match=rf"format version {VERSION + 1}.*Upgrade"):
        load(with_member(MANIFEST, json.dumps({"format": "mirgraph model", "version": VERSION + 1})))


def test_another_kind_of_model_and_a_missing_file_name_the_right_command(tmp_path):
    with pytest.raises(InputError, match=r"another kind of model.*mirgraph make"):
        load(model_bytes(MODEL, KIND), Inner)
    with pytest.raises(InputError, match=r"Cannot read.*mirgraph make"):
        load(tmp_path / "absent")


def test_pickled_arrays_unlisted_classes_and_damaged_files_are_refused():
    np.save(pickled := io.BytesIO(), np.array([{}], dtype=object))
    whole = model_bytes(MODEL, KIND)
    for content in (with_member("0.npy", pickled.getvalue()), with_member(MANIFEST, "[]"), whole[:-40], b"", b"text"):
        with pytest.raises(InputError, match="damaged"):
            load(content)
    with pytest.raises(InputError, match="damaged"):
        load(whole, tags={Outer: "outer"})
