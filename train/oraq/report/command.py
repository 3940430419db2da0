"""`oraq report`. Imports wait until it runs, so that --help is quick."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from oraq.report import FILE_NAME
from oraq_data.errors import OraqError

if TYPE_CHECKING:
    from oraq.report.findings import Findings

USAGE = "Give either a run's folder, or --detections FILE --dataset NAME --root ROOT."


def report(
    run: Annotated[Path | None, Argument(help="A run's folder.")] = None,
    out: Annotated[
        Path | None, Option(help="The default is in the run's folder, or beside the detections.")
    ] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print the figures, and write a page only with --out.")
    ] = False,
    detections: Annotated[
        Path | None, Option(help="In place of a run: anyone's, as `oraq score` takes them.")
    ] = None,
    dataset: Annotated[
        str | None, Option(help="For --detections: a built-in dataset's name, or a card's file.")
    ] = None,
    root: Annotated[Path | None, Option(help="For --detections: the dataset's folder.")] = None,
    split: Annotated[
        str | None, Option(help="For --detections. The default is the dataset's test split.")
    ] = None,
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="For --detections: change the card."),
    ] = None,
    skip_bad: Annotated[
        bool, Option("--skip-bad", help="For --detections: pass over bad records.")
    ] = False,
    shards: Annotated[
        Path | None, Option(help="Take the pictures from this manifest's build.")
    ] = None,
    data_root: Annotated[
        str | None, Option(help="Where that build's folder is now: a path or URL.")
    ] = None,
) -> None:
    """Show where a model fails, on one HTML page: errors, thresholds, classes and pictures."""
    from oraq.inference.results import report_written, show
    from oraq.report.findings import Findings
    from oraq.report.page import claim_page, write_page
    from oraq.report.sources import BuildPictures, FolderPictures, Pictures
    from oraq_data.formats.manifest import Manifest
    from oraq_data.scoring.evaluation import Evaluation

    if run and not (detections or dataset or root or split or changes or skip_bad):
        folder = run.parent if run.is_file() else run
        title, usual = folder.resolve().name, folder / FILE_NAME
    elif detections and dataset and root and not run:
        title, usual = detections.name, detections.with_suffix(f".{FILE_NAME}")
    else:
        raise OraqError(USAGE)
    out = out or (None if as_json else usual)
    claimed = out and claim_page(out)
    if shards:
        Manifest.read(shards)  # one that is asked for by name must be there

    pictures: Pictures
    if detections and dataset and root:
        from oraq_data.card import load_card
        from oraq_data.scoring.files import evaluate_file
        from oraq_data.settings import parse_assignments

        card = load_card(dataset, parse_assignments(changes or []))
        scored = evaluate_file(detections, card, root, split or card.test_split, skip_bad=skip_bad)
        about = {"dataset": dataset} | scored.evaluation.about
        evaluation = replace(scored.evaluation, about=about)
        pictures = FolderPictures(root, scored.records, scored.frames)
    else:
        evaluation = Evaluation.read(run or folder)
    if run or shards:
        pictures = BuildPictures(
            shards or evaluation.manifest, evaluation.about["split"], data_root
        )

    findings = Findings(evaluation)
    if claimed:
        write_page(claimed, title, findings, pictures)
    show(json.dumps(findings.as_dict(), indent=1) if as_json else _summary(findings), beside=out)
    if out and not as_json:
        report_written(f"Wrote {out}", out)


def _summary(findings: "Findings") -> str:
    from oraq.inference.results import as_table

    point, lines = findings.point, [as_table(findings.scores, findings.evaluation.about)]
    if findings.diagnosis.has_labels:
        lines.append(f"Errors, and the {findings.matching.metric} that fixing them would gain:")
        for kind, (count, gain) in findings.errors.items():
            lines.append(f"  {kind:<11}  {count:>9,}  {gain:+6.2f}")
        lines.append(
            f"From a score of {point.threshold:g}: precision {point.precision:.1f}, "
            f"recall {point.recall:.1f}, F1 {point.f1:.1f}."
        )
    return "\n".join(lines)
