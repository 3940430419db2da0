"""What a run leaves beside its models, and what it says as it ends."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from oraq.checkpoints.model_file import ModelInfo
from oraq.engine.best import BEST, BestModel
from oraq.engine.checkpoint import MODEL
from oraq.engine.curves import draw_curves
from oraq.inference.model_card import write_model_card
from oraq.inference.results import as_dict, as_json, as_table
from oraq.report import write_run_report
from oraq_data.files import write_file
from oraq_data.scoring.evaluation import FILE_NAME, Evaluation
from oraq_data.scoring.precision import Scores
from oraq_data.scoring.thresholds import Curve

if TYPE_CHECKING:
    from oraq.engine.loop import Run


def write_results(run: "Run", info: ModelInfo, test: Evaluation, scores: Scores) -> dict[str, Any]:
    """`info` is that of model.safetensors. Returns what metrics.json holds."""
    about = test.about | {"model": MODEL} | run.history() | _at_threshold(info, test)
    if run.best and run.best.info:
        best, split = run.best.info, run.best.split
        about["val"] = info.scores[split]
        about["best"] = {"epoch": best.epoch, "val": best.scores[split]}
    write_file(run.folder / "metrics.json", as_json(scores, about))
    replace(test, about=about).write(run.folder / FILE_NAME)
    for model in (run.folder / MODEL, *([run.best.path] if run.best and run.best.info else [])):
        write_model_card(model)
    draw_curves(run.folder, run.steps_per_epoch, run.best.epoch if run.best else None)
    print(f"{MODEL}, after epoch {info.epoch:.4g}, on {as_table(scores, about)}")
    print(_threshold_line(about))
    if run.best:
        print(_best_line(run, run.best, info))
    report = write_run_report(run.folder, data_root=run.config.runtime.data_root)
    print(f"The model and its curves are in {run.folder}. {report} shows where it fails.")
    return as_dict(scores, about)


def _at_threshold(info: ModelInfo, test: Evaluation) -> dict[str, Any]:
    about: dict[str, Any] = {"threshold": info.threshold, "threshold_split": info.threshold_split}
    if info.threshold is not None:
        point = Curve.of(test.match()).at(info.threshold)
        about["at_threshold"] = {key: getattr(point, key) for key in ("precision", "recall", "f1")}
    return about


def _threshold_line(about: dict[str, Any]) -> str:
    if about["threshold"] is None:
        return "The model has no threshold: none of its detections on training images was right."
    return (
        "Its threshold, chosen on {threshold_split} images, is {threshold:g}. On {split} that "
        "gives precision {precision:.1f}, recall {recall:.1f} and F1 {f1:.1f}."
    ).format_map(about | about["at_threshold"])


def _best_line(run: "Run", best: BestModel, last: ModelInfo) -> str:
    if best.info is None or best.epoch == last.epoch:
        return f"It is also the best on {best.split}, so {BEST} has the same weights."
    line = (
        f"{BEST} is epoch {best.epoch:.4g}, with {best.figure(best.info):.2f} on {best.split} "
        f"against the last epoch's {best.figure(last):.2f}."
    )
    if best.split != run.dataset.manifest.test_split:
        line += f" To test it: oraq evaluate {best.path} --shards {run.dataset.path}"
    return line
