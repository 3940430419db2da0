"""One HTML page on where a model fails. Nothing here needs the model, or imports torch."""

from pathlib import Path

FILE_NAME = "report.html"  # in a run's folder


def write_run_report(folder: Path, data_root: str | None = None) -> Path:
    """From the evaluation that a run has left in its folder."""
    # `oraq --help` imports this package, and should not pay for these.
    from oraq.report.findings import Findings
    from oraq.report.page import claim_page, write_page
    from oraq.report.sources import BuildPictures
    from oraq_data.scoring.evaluation import Evaluation

    evaluation, path = Evaluation.read(folder), folder / FILE_NAME
    pictures = BuildPictures(evaluation.manifest, evaluation.about["split"], data_root)
    write_page(claim_page(path), folder.resolve().name, Findings(evaluation), pictures)
    return path
