"""Running exported models, in float and in int8, and what such a file may not do."""

import json
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from oraq import Detector
from oraq.inference import export, quantize
from oraq.inference.agreement import compare
from oraq.inference.onnx_file import is_onnx
from oraq_data.errors import OraqError
from oraq_data.formats.detections import NO_BOX, Detections
from oraq_data.synthetic.scenes import draw_scene
from served import assert_the_export_gives_the_rows_of, export_in_int8, network_of
from support import REPOSITORY, oraq, run, settings, write_picture
from tiny_frozen import save_detr

STORED = REPOSITORY / "tests/stored/1"
MODEL = STORED / "models/detr.safetensors"
# The command, stopped before ONNX Runtime could start with its telemetry on.
WATCHED = """
import os, sys

def watch(event, arguments):
    if event == "import" and arguments[0].startswith("onnxruntime"):
        assert os.environ.get("ORT_DISABLE_TELEMETRY") == "1"

sys.addaudithook(watch)
from oraq import cli
cli.app(sys.argv[1:], standalone_mode=False)
print({"timm", "torchvision"} & set(sys.modules))
"""


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    for number in range(5):
        picture = draw_scene(str(number), look_alikes=False)[0]
        picture.resize((288, 150 + 30 * number)).save(folder / f"{number}.jpg")
    return folder


@pytest.fixture(scope="module")
def in_float(tmp_path_factory):
    out = tmp_path_factory.mktemp("float") / "model.onnx"
    oraq("export", MODEL, "--out", out)
    return out


@pytest.fixture(autouse=True)
def traced_once(in_float, monkeypatch):
    """Tracing takes most of an export's time."""
    traced = export._traced
    monkeypatch.setattr(
        export, "_traced", lambda *given: network_of(in_float) if MODEL in given else traced(*given)
    )


def changed(source, change):
    model = onnx.load(source)
    change(model)
    Path("changed.onnx").write_bytes(model.SerializeToString())
    return "changed.onnx"


def with_header(source, **changes):
    header = json.loads(onnx.load(source).metadata_props[0].value) | changes
    return changed(source, lambda m: helper.set_model_props(m, {"oraq": json.dumps(header)}))


@pytest.mark.parametrize("model", sorted(MODEL.parent.iterdir()), ids=lambda path: path.stem)
def test_onnx_runtime_alone_gives_each_students_rows(model, here, capfd):
    oraq("export", model, "--out", "model.onnx")
    assert_the_export_gives_the_rows_of(model)
    assert "W:onnxruntime" not in capfd.readouterr().err  # which would fill a service's log
    # The first drops the faintest rows, and the second makes the runtime warn of a large model.
    assert not {"Sigmoid", "CastLike"} & {n.op_type for n in network_of("model.onnx").graph.node}

    export_in_int8(model)
    exact, rounded = (Detector.load(path)("a.jpg") for path in ("model.onnx", "int8.onnx"))
    assert rounded[0].score == pytest.approx(exact[0].score, rel=0.1)


def test_fast_exports_for_active_objects_and_without_language(manifests, here):
    """The guide's test has interactions and language."""
    detector = save_detr(here / "detr.safetensors")
    frozen = {"student.detector": str(detector), "student.language": None}
    changes = frozen | {"runtime.cache_dir": "cache", "image_size": 64, "steps": 3}
    shards = manifests["active"]
    oraq("train", "--shards", shards, "--recipe", "fast", "--out", "run", *settings(changes))
    oraq("export", "run/model.safetensors", "--out", "model.onnx")
    assert_the_export_gives_the_rows_of("run/model.safetensors", score_error=1e-3)


def test_int8_is_calibrated_compared_and_scored(photos, in_float, manifests, here, monkeypatch):
    monkeypatch.setattr(export, "CALIBRATION_PICTURES", 3)
    said = oraq("export", MODEL, "--out", "m.onnx", "--int8", *sorted(photos.iterdir()))
    assert "Calibrated on 3 of the 5 pictures" in said
    assert "On 3 of those, int8 gives 24 of the float model's 24 best" in said

    graph = onnx.load("m.onnx").graph
    makers = {name: node.op_type for node in graph.node for name in node.output}
    convolutions = [node for node in graph.node if node.op_type == "Conv"]
    assert {makers[name] for node in convolutions for name in node.input} == {"DequantizeLinear"}
    products = [node.name for node in graph.node if node.op_type == "MatMulInteger"]
    assert {name.split(".")[1] for name in products} == {"encoder"}
    # More would saturate on a CPU without VNNI.
    weights = [numpy_helper.to_array(tensor) for tensor in graph.initializer]
    assert max(np.abs(w.astype(int)).max() for w in weights if w.dtype == np.int8) == 64

    shards = manifests["active"]
    scores = json.loads(oraq("evaluate", "m.onnx", "--shards", shards, "--json"))
    assert scores["int8_calibration_pictures"] == 3
    root = shards.parents[1] / "active"
    oraq("predict", "m.onnx", *root.glob("images/test_*"), "--out", "found", "--draw", "drawn")
    scored = oraq("score", "found", "--dataset", shards.stem, "--root", root, "--json")
    assert json.loads(scored).items() <= scores.items()
    assert len(list(Path("drawn").iterdir())) == 7
    with pytest.raises(OraqError, match="computes in int8"):
        Detector.load("m.onnx", precision="fp32")
    with pytest.raises(OraqError, match="is for a CPU"):
        Detector.load("m.onnx", "cuda")


def test_a_model_that_int8_has_wrecked_is_not_written(photos, here, monkeypatch):
    def badly(source, target, student, pictures):
        model = onnx.load(source)
        for tensor in model.graph.initializer:
            if "box_head" in tensor.name:
                tensor.CopyFrom(
                    numpy_helper.from_array(numpy_helper.to_array(tensor) - 1, tensor.name)
                )
        onnx.save(model, target)

    monkeypatch.setattr(quantize, "quantize", badly)
    with pytest.raises(OraqError, match="nothing was written: int8 gives"):
        oraq("export", MODEL, "--out", "m.onnx", "--int8", photos)
    assert not list(here.iterdir())


def test_export_replaces_only_its_own_models(in_float, here):
    shutil.copy(MODEL, "model.safetensors")
    for out in ("model.safetensors", changed(in_float, lambda m: m.ClearField("metadata_props"))):
        before = Path(out).read_bytes()
        with pytest.raises(OraqError, match="left as it is"):
            oraq("export", MODEL, "--out", out)
        assert Path(out).read_bytes() == before
    # With its own file in the way, it gets as far as the model.
    with pytest.raises(OraqError, match=r"missing\.safetensors"):
        oraq("export", "missing.safetensors", "--out", in_float)


def test_agreement_needs_the_same_names_boxes_and_scores():
    exact = Detections.from_rows([(0, (0, 0, 9, 9), NO_BOX, -1, verb, 0.5) for verb in range(4)])
    assert compare([(exact, replace(exact, score=exact.score * 0.9))]) == pytest.approx((4, 4, 0.1))
    for change in (
        {"score": exact.score / 2},
        {"verb": exact.verb + 2},
        {"human_box": exact.human_box + 5},
        {"object_box": exact.human_box},
    ):
        assert not compare([(exact, replace(exact, **change))]).is_good
    assert not compare([(exact[exact.score > 1], exact)]).is_good


def test_int8_needs_real_pictures(in_float, here):
    write_picture(here / "blank.png")
    Path("broken.jpg").write_text("no picture")
    for options, message in (
        (["--int8"], "go together"),
        (["blank.png"], "go together"),
        (["--int8", "blank.png"], "are blank"),
        (["--int8", "broken.jpg"], "broken.jpg cannot be read"),
    ):
        with pytest.raises(OraqError, match=message):
            oraq("export", MODEL, "--out", "m.onnx", *options)
    with pytest.raises(OraqError, match="is an ONNX file already"):
        oraq("export", in_float, "--out", "m.onnx")


def test_what_an_exported_model_cannot_do_is_refused(in_float, photos, here, monkeypatch):
    predict = "predict", in_float, photos, "--out", "found.jsonl"
    with pytest.raises(OraqError, match="no attention maps"):
        oraq(*predict, "--draw", "drawn", "--attention")
    with pytest.raises(OraqError, match="computes in float32"):
        oraq(*predict, "--precision", "bf16")
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(OraqError, match="no provider for cuda"):
        Detector.load(in_float, "cuda")
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(OraqError, match="needs the `onnx` extra"):
        oraq(*predict)
    assert not list(here.iterdir())


def test_it_runs_without_timm_its_plug_in_or_telemetry(in_float, photos, here):
    path = with_header(in_float, student={"kind": "theirs", "arms": 2}, package="oraq-theirs")
    plain = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    said = run(sys.executable, "-c", WATCHED, "predict", path, photos, "--out", "found", env=plain)
    assert "in 5 images to found.\nset()\n" in said


def test_an_export_of_format_version_1_gives_its_detections(here):
    shutil.copytree(STORED, here, dirs_exist_ok=True)
    oraq("evaluate", "qpic.onnx", "--shards", "manifests/demo.json", "--detections", "found")
    rows = [json.loads(line) for line in Path("found").read_text().splitlines()]
    expected = json.loads(Path("expected.json").read_text())["detections"]["qpic"]
    for row, stored in zip(rows[:4], expected, strict=True):
        assert (row["verb"], row["object"]) == (stored["verb"], stored["object"])
        assert row["score"] == pytest.approx(stored["score"], abs=1e-4)
        assert row["human_box"] == pytest.approx(stored["human_box"], abs=0.05)


def test_other_files_are_told_apart(in_float, here):
    Path("cut.onnx").write_bytes(in_float.read_bytes()[:5000])
    for path in ("cut.onnx", changed(in_float, lambda model: model.ClearField("metadata_props"))):
        with pytest.raises(OraqError, match="not an ONNX model that `oraq export` wrote"):
            Detector.load(path)
    with pytest.raises(OraqError, match="Upgrade Oraq"):
        Detector.load(with_header(in_float, format_version=99))
    with pytest.raises(OraqError, match="ONNX Runtime cannot run"):
        Detector.load(changed(in_float, lambda model: model.graph.ClearField("initializer")))
    # A safetensors file whose header's length happens to start as ONNX does.
    Path("model").write_bytes((0x1208).to_bytes(8, "little") + b"{")
    assert not is_onnx(Path("model"))


def elsewhere():
    tensor = TensorProto(name="x", data_type=TensorProto.UINT8, dims=[4])
    tensor.data_location = TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value="notes.txt")
    return tensor


def constant():
    return helper.make_node("Constant", [], ["x"], value=elsewhere())


@pytest.mark.parametrize(
    "change",
    [
        lambda model: model.graph.initializer.append(elsewhere()),
        lambda model: model.graph.sparse_initializer.add(values=elsewhere()),
        lambda model: model.functions.add(name="f", node=[constant()]),
        lambda model: model.graph.node.append(
            helper.make_node("If", [], [], then_branch=onnx.GraphProto(node=[constant()]))
        ),
        lambda model: model.graph.node.add(op_type="EPContext", domain="com.microsoft"),
    ],
    ids=["weights", "sparse weights", "function", "branch", "operator"],
)
def test_a_file_that_names_other_files_or_code_is_refused(change, in_float, here):
    Path("notes.txt").write_text("mine")
    with pytest.raises(OraqError, match="is refused, since"):
        Detector.load(changed(in_float, change))
