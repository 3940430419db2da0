"""The `oraq` command. Imports wait until a command runs, so that --help is quick."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from oraq.accelerate.process import tune_process
from oraq.frozen.commands import features, new
from oraq.report.command import report
from oraq_data.errors import OraqError, plain_errors

if TYPE_CHECKING:
    from oraq.compare.keep import ResultFolder
    from oraq_data.scoring.evaluation import Evaluation

_STYLE: dict[str, Any] = {"add_completion": False, "pretty_exceptions_enable": False}
app = typer.Typer(
    help="Train, score and run detectors of human-object interactions and active objects.",
    no_args_is_help=True,
    **_STYLE,
)

# Not a Path, which would drop a slash from a URL.
Model = Annotated[
    str, Argument(help="A model.safetensors or its ONNX export: a file, a URL or a hub name.")
]
Shards = Annotated[Path, Option(help="The dataset's manifest, such as manifests/hico.json.")]
Recipe = Annotated[
    str | None, Option(help="A name or file. The default is --init's, or the dataset's.")
]
Changes = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change any setting.")
]
DatasetName = Annotated[str, Option(help="A built-in dataset's name, or a card's file.")]
DataRoot = Annotated[str | None, Option(help="Where the dataset's folder is now: a path or URL.")]
BatchSize = Annotated[int | None, Option(help="Over all ranks together.")]
ImageSize = Annotated[int | None, Option(help="The short side; 800 is the paper's.")]
ModelsImageSize = Annotated[
    int | None,
    Option("--image-size", min=32, max=4096, help="The short side, in place of the model's own."),
]
Nms = Annotated[
    float | None,
    Option(min=0, max=1, metavar="IOU", help="Drop rows that overlap a better one more; 1 is off."),
]
Precision = Literal["auto", "fp32", "bf16"]
AsJson = Annotated[bool, Option("--json", help="Print JSON, with per-class AP.")]
Official = Annotated[
    Path | None, Option(help="Write the official scorer's files into this folder.")
]
Kept = Annotated[
    Path | None, Option(metavar="DIR", help="Keep the result here, for `compare` and `report`.")
]
GroupName = Annotated[
    str | None, Option(metavar="NAME", help="With --out: the group that `compare` puts it in.")
]


def _settings(changes: list[str] | None, options: dict[str, Any]) -> dict[str, Any]:
    """`--set`'s settings, and those that have an option of their own."""
    from oraq_data.settings import parse_assignments

    settings = parse_assignments(changes or [])
    for key, value in options.items():
        if value is not None and settings.setdefault(key, value) != value:
            raise OraqError(f"{key} is given twice, as {value} and as {settings[key]}. Give one.")
    return settings


@app.command()
def train(
    shards: Shards,
    recipe: Recipe = None,
    out: Annotated[Path | None, Option(help="The default is runs/<dataset>-<recipe>.")] = None,
    epochs: Annotated[int | None, Option(help="The learning rate's drop moves with it.")] = None,
    steps: Annotated[int | None, Option(help="Stop early, then score and save as usual.")] = None,
    batch_size: BatchSize = None,
    micro_batch: Annotated[int | None, Option(help="Images that a rank holds at once.")] = None,
    image_size: ImageSize = None,
    precision: Precision | None = None,
    seed: int | None = None,
    init: Annotated[str | None, Option(metavar="MODEL", help="A model to fine-tune.")] = None,
    data_root: DataRoot = None,
    changes: Changes = None,
) -> None:
    """Train a detector. The same command again resumes."""
    options = {
        "epochs": epochs,
        "steps": steps,
        "batch_size": batch_size,
        "image_size": image_size,
        "precision": precision,
        "seed": seed,
        "init": init,
        "runtime.micro_batch": micro_batch,
        "runtime.data_root": data_root,
    }
    from oraq.engine import api

    api.train(shards, recipe, out, _settings(changes, options))


@app.command()
def preview(
    shards: Shards,
    recipe: Recipe = None,
    out: Annotated[
        Path | None, Option(help="The default is runs/<dataset>-<recipe>/preview.")
    ] = None,
    batches: Annotated[int, Option(min=1)] = 4,
    batch_size: BatchSize = None,
    image_size: ImageSize = None,
    data_root: DataRoot = None,
    changes: Changes = None,
) -> None:
    """Draw the first batches as the model gets them, mosaics included."""
    options = {"batch_size": batch_size, "image_size": image_size, "runtime.data_root": data_root}
    from oraq.engine.preview import preview

    for path in preview(shards, recipe, _settings(changes, options), batches, out):
        print(f"Wrote {path}")


@app.command()
def evaluate(
    model: Model,
    shards: Shards,
    split: Annotated[str | None, Option(help="The default is the dataset's test split.")] = None,
    detections: Annotated[Path | None, Option(help="Write them here, as JSON Lines.")] = None,
    official: Official = None,
    out: Kept = None,
    group: GroupName = None,
    nms: Nms = None,
    image_size: ModelsImageSize = None,
    precision: Precision = "auto",
    data_root: DataRoot = None,
    as_json: AsJson = False,
) -> None:
    """Run a model over a split and score it."""
    folder = _result_folder(out, group)
    from oraq.checkpoints.fetch import fetch_model
    from oraq.inference.evaluate import evaluate

    path = fetch_model(model)
    evaluation = evaluate(
        path, shards, split, precision, data_root, detections, official, nms, image_size
    )
    _show(evaluation, folder, as_json, beside=detections)


@app.command()
def score(
    detections: Annotated[
        Path, Argument(help="Anyone's detections: JSON Lines, or COCO's or PPDM's results.")
    ],
    dataset: DatasetName,
    root: Annotated[Path, Option(help="The dataset's folder. Its pictures are optional.")],
    split: Annotated[str | None, Option(help="The default is the dataset's test split.")] = None,
    changes: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change the card.")
    ] = None,
    official: Official = None,
    out: Kept = None,
    group: GroupName = None,
    skip_bad: Annotated[
        bool, Option("--skip-bad", help="Pass over bad records, as a build with it does.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Score a file of detections, row for row as given."""
    from oraq_data.card import load_card
    from oraq_data.scoring.files import evaluate_file
    from oraq_data.settings import parse_assignments

    card = load_card(dataset, parse_assignments(changes or []))
    folder, split = _result_folder(out, group), split or card.test_split
    evaluation = evaluate_file(detections, card, root, split, official, skip_bad).evaluation
    _show(replace(evaluation, about={"dataset": dataset, **evaluation.about}), folder, as_json)


def _result_folder(out: Path | None, group: str | None) -> "ResultFolder | None":
    from oraq.compare.keep import ResultFolder

    if group and not out:
        raise OraqError("--group needs --out DIR.")
    return ResultFolder(out, group) if out else None


def _show(
    evaluation: "Evaluation",
    folder: "ResultFolder | None",
    as_json: bool,
    beside: Path | None = None,
) -> None:
    from oraq.inference import results

    scores, about = evaluation.scores(), evaluation.about
    if folder:
        folder.write(evaluation, scores)
    results.show((results.as_json if as_json else results.as_table)(scores, about), beside)


@app.command()
def compare(
    runs: Annotated[
        list[str], Argument(metavar="RUN...", help="Runs' folders. NAME=RUN names a run's group.")
    ],
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write the figures here.")] = None,
    plot: Annotated[
        Path | None,
        Option(metavar="FILE.png", help="The default is beside the CSV, or comparison.png."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Group runs by their settings, and say which differences are more than chance."""
    from oraq.compare.command import compare_runs

    compare_runs(runs, csv, plot, as_json)


@app.command()
def predict(
    model: Model,
    sources: Annotated[
        list[Path], Argument(metavar="PHOTOS_OR_VIDEOS...", help="Files and folders.")
    ],
    out: Annotated[Path, Option(help="The file of detections.")],
    format: Annotated[
        Literal["jsonl", "coco", "label-studio"],
        Option(help="JSON Lines, or pre-labels for a labelling tool."),
    ] = "jsonl",
    min_score: Annotated[
        float | None,
        Option(
            min=0,
            max=1,
            help="Without it, all are written, and those from the model's threshold drawn.",
        ),
    ] = None,
    draw: Annotated[Path | None, Option(help="Draw the detections into this folder.")] = None,
    attention: Annotated[
        bool, Option("--attention", help="Also draw where each query looks.")
    ] = False,
    fps: Annotated[
        float | None, Option(help="Frames a second to look at in a video. The default is all.")
    ] = None,
    events: Annotated[
        Path | None,
        Option(metavar="FILE.csv", help="Write who did what in the videos, from when to when."),
    ] = None,
    boxes: Annotated[
        Path | None,
        Option(metavar="FILE", help="A COCO results file, for a model that was trained on one."),
    ] = None,
    nms: Nms = None,
    image_size: ModelsImageSize = None,
    precision: Precision = "auto",
) -> None:
    """Detect in your own pictures and videos. No labels or priors are needed."""
    from oraq.inference.predict_command import Prediction, Request

    request = Request(model, sources, out, format, min_score, draw, attention, fps, events, boxes)
    prediction = Prediction(request)
    prediction.run(prediction.load_detector(precision, nms, image_size))


@app.command()
def info(
    model: Model,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with every class.")] = False,
) -> None:
    """Show a model's classes, recipe, seed, scores, threshold and origin."""
    from oraq.inference.summary import as_text, summarize

    summary = summarize(model)
    print(json.dumps(summary, indent=1) if as_json else as_text(summary))


@app.command()
def convert(
    checkpoint: Annotated[Path, Argument(help="A released QPIC, DOQ or CDN checkpoint.")],
    dataset: DatasetName,
    out: Annotated[Path, Option(help="The model to write.")],
) -> None:
    """Turn a released checkpoint into a model, without running any code in it."""
    from oraq.checkpoints.convert import convert
    from oraq_data.card import load_card

    student = convert(checkpoint, load_card(dataset), out).student
    print(f"Wrote {out}: {student.kind} on {student.backbone}.")


@app.command()
def export(
    model: Annotated[str, Argument(help="A model.safetensors: a file, a URL or a hub name.")],
    out: Annotated[Path, Option(help="The ONNX file to write.")],
    photos: Annotated[
        list[Path] | None, Argument(help="For --int8: files and folders to calibrate on.")
    ] = None,
    int8: Annotated[
        bool, Option("--int8", help="Quantise it, for speed on a CPU. PHOTOS follow.")
    ] = False,
) -> None:
    """Export a model to ONNX, for images of any size."""
    if int8 != bool(photos):
        raise OraqError("--int8 and the photographs to calibrate on go together: --int8 PHOTOS.")
    from oraq.inference.export import export
    from oraq.inference.results import report_written

    findings = export(model, out, photos or [])
    report_written("\n".join([*findings, f"Wrote {out}"]), out)


@app.command()
def check(
    recipe: Annotated[str, Option(help="The recipe whose student to check.")] = "doq",
    task: Annotated[
        Literal["hoi", "active"] | None, Option(help="For a recipe that serves both.")
    ] = None,
    changes: Changes = None,
) -> None:
    """Find out which speed-ups are right on this machine, in at most 5 minutes."""
    from oraq.check.command import check

    findings = check(recipe, task, _settings(changes, {}))
    print(findings.as_text())
    if findings.faults:
        raise OraqError(f"These failed: {', '.join(findings.faults)}.")


app.command()(report)
app.command()(new)
app.command()(features)


def main() -> None:
    tune_process()
    with plain_errors():
        app()


def train_main() -> None:
    """`oraq train` without its first word, for torchrun."""
    alone = typer.Typer(**_STYLE)
    alone.command()(train)
    tune_process()
    with plain_errors():
        alone()
