"""Priors and readers of another package, which is installed as a folder on the path."""

import importlib
import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image

from oraq_data.errors import OraqError
from oraq_data.formats.manifest import Manifest
from oraq_data.formats.priors import unpack_priors
from oraq_data.settings import overlay
from oraq_pipeline.build import Build
from oraq_pipeline.workspace.yaml_edit import values_of
from support import configure, oraq_pipeline, run, run_stages, write_picture

MODULE = """
import csv

import numpy as np

from oraq_data.readers import Reader
from oraq_data.records import Label
from oraq_data.settings import Settings
from oraq_pipeline.priors import ClassPrior, ImagePrior


class Palette(ImagePrior):
    class Config(Settings):
        bins: int = 4

    def vector(self, picture):
        return np.histogram(picture, self.config.bins, (0, 256))[0]


class Letters(ClassPrior):
    def vector(self, name):
        return [len(name), name.count("l")]


class Keyed(Letters):
    class Config(Settings):
        key: str


class Follower(Letters):
    reads_tables = ("palette",)


class Csv(Reader):
    task = "hoi"

    class Config(Settings):
        delimiter: str = ","

    def read(self, files, path):
        records = {}
        rows = csv.reader(path.read_text().splitlines(), delimiter=self.config.delimiter)
        for name, verb, noun, *corners in rows:
            record = records.setdefault(name, files.record(name))
            with files.entry(record):
                boxes = files.box(corners[:4]), files.box(corners[4:]) if corners[4:] else None
                record.labels.append(Label(*boxes, noun or None, (verb,)))
        return records.values()
"""
ENTRY_POINTS = """
[oraq.priors]
palette = lab:Palette
letters = lab:Letters
keyed = lab:Keyed
follower = lab:Follower
index = lab:Palette
shards = lab:Palette
words = lab:Palette
a.b = lab:Palette
reader = lab:Csv

[oraq.readers]
csv = lab:Csv
prior = lab:Palette
"""


@pytest.fixture(autouse=True)
def lab(here, tmp_path_factory, monkeypatch):
    site = tmp_path_factory.mktemp("site")
    (site / "lab.py").write_text(MODULE)
    (site / "lab-1.0.dist-info").mkdir()
    (site / "lab-1.0.dist-info/METADATA").write_text("Name: lab\nVersion: 1.0\n")
    (site / "lab-1.0.dist-info/entry_points.txt").write_text(ENTRY_POINTS)
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    yield importlib.import_module("lab")
    del sys.modules["lab"]


def add(name, *options):
    drawn = "--set", "drawn={train: 3, test: 2}"
    return oraq_pipeline("add", name, name, "--card", "demo", "--priors", "none", *drawn, *options)


def edit_params(changes):
    params = Path("params.yaml")
    params.write_text(yaml.safe_dump(overlay(yaml.safe_load(params.read_text()), changes)))


def arrays(name="small"):
    return unpack_priors(Path("data", name, "priors.tar").read_bytes())


def changed_by(change):
    """The stages that the survey tells DVC to run again."""
    folder = run_stages("survey").folder / "survey"
    before = {path: path.read_text() for path in folder.iterdir()}
    change()
    run_stages("survey")
    return sorted(path.stem for path in folder.iterdir() if path.read_text() != before.get(path))


def test_priors_by_image_and_by_class_reach_the_manifest():
    configure(palette={"bins": 3}, letters=None)
    build = run_stages()
    manifest = Manifest.read(build.manifest_path)
    assert manifest.per_image_priors == ["palette"]
    assert manifest.prior_models == {
        "letters": "letters (version 1)",
        "palette": "palette (version 1, bins=3)",
    }
    palette, letters = arrays()["palette"], arrays()["letters"]
    assert (palette.dtype, palette.shape) == (np.float32, (16, 3))
    for row in build.read("images").to_pylist():
        with Image.open(build.root / row["path"]) as picture:
            counts = np.histogram(picture, 3, (0, 256))[0]
        assert palette[row["image_id"]].tolist() == (
            counts.tolist() if row["split"] == "train" else [0, 0, 0]
        )
    assert letters[build.vocabulary.objects.index("ball")].tolist() == [4, 2]
    assert "12 of 12 rows" in oraq_pipeline("inspect", "small", "palette")
    assert "bins=3" in oraq_pipeline("inspect", "small")
    run_stages()  # its own files are not taken for the user's


def test_a_setting_or_a_version_reruns_the_prior_alone(lab, monkeypatch):
    configure()
    assert changed_by(lambda: configure(palette={})) == ["manifest", "palette"]
    assert changed_by(lambda: configure(palette={"bins": 4})) == []
    assert changed_by(lambda: configure(palette={"bins": 5})) == ["palette"]
    assert changed_by(lambda: monkeypatch.setattr(lab.Palette, "version", 2)) == ["palette"]
    assert changed_by(configure) == ["manifest"]


def test_dvc_builds_a_prior_on_dask_for_the_datasets_that_enable_it():
    def repro():
        ran = re.findall(r"Running stage '(\w+@\w+)", run("dvc", "repro"))
        return [stage for stage in ran if not stage.startswith(("survey", "cached_features"))]

    oraq_pipeline("init", ".")
    add("small")
    add("other")
    edit_params({"cluster.workers": 0})
    repro()
    add("small", "--prior", "palette")
    edit_params({"cluster.workers": 1})
    assert repro() == ["palette@small", "manifest@small"]
    assert (arrays()["palette"].shape, arrays("other")) == ((5, 4), {})
    edit_params({"datasets.small.palette.bins": 2, "cluster.workers": 0})
    assert repro() == ["palette@small", "manifest@small"]
    assert arrays()["palette"].shape == (5, 2)

    params = values_of(Path("params.yaml").read_text())
    del params["datasets"]["small"]["palette"]
    Path("params.yaml").write_text(yaml.safe_dump(params))
    assert "`oraq-pipeline init .`" in run("dvc", "repro", fails=True)
    oraq_pipeline("init", ".")
    assert repro() == ["manifest@small"]
    assert arrays() == {}


def test_add_writes_the_defaults_and_keeps_the_users_lines():
    oraq_pipeline("init", ".")
    add("007", "--prior", "palette", "--prior", "letters")
    sections = values_of(Path("params.yaml").read_text())["datasets"]["007"]
    assert (sections["palette"], sections["letters"]) == ({"bins": 4}, {})
    edit_params({"datasets.007.palette.bins": 9})
    stages = Path("dvc.yaml")
    stages.write_text(stages.read_text().replace("oraq-pipeline run palette", "srun mine"))
    add("007", "--prior", "palette")
    add("two", "--prior", "palette")
    assert Build.open("007").settings["palette"].bins == 9
    palette = values_of(stages.read_text())["stages"]["palette"]
    assert (palette["foreach"], palette["do"]["cmd"]) == (["007", "two"], "srun mine ${item}")


def test_a_section_written_by_hand_stops_with_the_command_that_mends_it():
    oraq_pipeline("init", ".")
    configure(palette={})
    with pytest.raises(OraqError, match=r"prior palette\. Run `oraq-pipeline init \.`"):
        run_stages()
    oraq_pipeline("init", ".")
    run_stages()
    assert "palette" in arrays()


@pytest.mark.parametrize(
    ("prior", "message"),
    [
        ("index", "one of Oraq's own"),
        ("shards", "one of Oraq's own"),
        ("words", "one of Oraq's own"),
        ("a.b", "needs another name"),
        ("reader", "package lab must be a subclass"),
        ("keyed", "no default for key"),
        ("depth", "no prior 'depth'.*installed"),
        ("palette", "stage `palette` that is not Oraq's"),
    ],
)
def test_add_refuses_a_prior_and_changes_nothing(prior, message):
    Path("dvc.yaml").write_text("stages:\n  palette:\n    cmd: python mine.py\n")
    oraq_pipeline("init", ".")
    files = Path("dvc.yaml"), Path("params.yaml")
    before = [path.read_text() for path in files]
    with pytest.raises(OraqError, match=message):
        add("small", "--prior", prior)
    assert [path.read_text() for path in files] == before


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"depth": {}}, r"datasets\.small: its section `depth`.*must be installed"),
        ({"palette": {"bin": 3}}, r"datasets\.small\.palette\.bin: there is no such setting"),
        ({"letters": {"bins": 3}}, r"datasets\.small\.letters\.bins: there is no such setting"),
        ({"follower": {}}, "reads the table 'palette'"),
    ],
)
def test_a_faulty_section_is_named(sections, message):
    with pytest.raises(OraqError, match=message):  # noqa: PT012
        configure(**sections)
        run_stages()


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        ([[[1, 2]]], r"shape \[1, 2\] for train_00000.jpg"),
        ([None], r"shape \[\]"),
        ([["red"]], "no numbers"),
        ([[1], [np.nan]], "not finite for train_00001.jpg"),
        ([[1], [1, 2]], "1 numbers for train_00000.jpg, but 2 for train_00001.jpg"),
    ],
)
def test_a_faulty_vector_is_named(lab, monkeypatch, vectors, message):
    answers = iter(vectors)
    monkeypatch.setattr(lab.Palette, "vector", lambda *_: next(answers, [1]))
    configure(palette={})
    with pytest.raises(OraqError, match=message):
        run_stages()


def kitchen(*lines, **source):
    """A dataset in the plug-in's format, with `lines` among its training labels."""
    for split, names in (("train", "abc"), ("test", "d")):
        rows = [f"{name}.png;Fill;MUG;4;4;30;44;24;10;60;40" for name in names]
        if split == "train":
            rows += lines
        for name in names:
            write_picture(Path(f"download/{name}.png"), colour=(ord(name), 0, 0))
        Path(f"download/{split}.csv").write_text("\n".join(rows))
    source = {"format": "csv", "images": ".", "options": {"delimiter": ";"}} | source
    card = {
        "task": "hoi",
        "objects": ["person", "mug"],
        "verbs": ["fill", "wash"],
        "splits": {split: source | {"labels": f"{split}.csv"} for split in ("train", "test")},
    }
    Path("kitchen.yaml").write_text(yaml.safe_dump(card))
    configure("kitchen.yaml")
    return run_stages()


def test_a_reader_gets_its_options_and_the_cards_spelling():
    labels = kitchen("a.png;wash;mug;4;4;30;44;24;10;60;40").read("annotations").to_pylist()
    verbs = [(label["image"], label["verb_ids"]) for label in labels]
    assert sorted(verbs) == [("a.png", [0, 1]), ("b.png", [0]), ("c.png", [0]), ("d.png", [0])]
    assert (labels[0]["object_id"], labels[0]["object_box"]) == (1, [24, 10, 60, 40])


def test_an_option_or_a_readers_version_reruns_ingest(lab, monkeypatch):
    kitchen()
    card = Path("kitchen.yaml")
    assert changed_by(lambda: card.write_text(card.read_text().replace(";", "|"))) == ["ingest"]
    assert changed_by(lambda: monkeypatch.setattr(lab.Csv, "version", 2)) == ["ingest"]


@pytest.mark.parametrize(
    ("lines", "source", "message"),
    [
        (
            ["a.png;fill;cup;4;4;30;44;24;10;60;40"],
            {},
            "a.png: the card has no object called 'cup'",
        ),
        (["a.png;dry;mug;4;4;30;44;24;10;60;40"], {}, "a.png: the card has no verb called 'dry'"),
        (["a.png;fill;mug;4;4;30;44"], {}, "a.png: .* both a box and a class"),
        (["a.png;fill;;4;4;30;44"], {}, "a.png: it has no object"),
        ([], {"options": {"sep": ";"}}, r"train\.0\.options\.sep: there is no such setting"),
        ([], {"format": "pairs"}, "the pairs format takes no options"),
        ([], {"format": "tsv"}, "no format 'tsv'.*installed"),
        ([], {"format": "prior"}, "package lab must be a subclass"),
    ],
)
def test_a_faulty_label_or_source_is_named(lines, source, message):
    with pytest.raises(OraqError, match=message):
        kitchen(*lines, **source)
