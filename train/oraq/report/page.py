"""The report as one HTML file, which needs no other file and runs no script."""

from pathlib import Path

import jinja2

from oraq.inference.results import CAVEATS, LEGEND
from oraq.report.charts import Chart
from oraq.report.examples import Examples
from oraq.report.findings import Findings
from oraq.report.sources import Pictures
from oraq_data.files import claim, first_bytes, write_file

SIGNATURE = b'<meta name="generator" content="oraq report">'


def claim_page(path: Path) -> Path:
    return claim(path, "a report of Oraq's", lambda existing: SIGNATURE in first_bytes(existing))


def write_page(path: Path, title: str, findings: Findings, pictures: Pictures) -> None:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("oraq.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"whole": "{:,}".format, "tenths": "{:.1f}".format, "g": "{:.4g}".format}
    about, examples = findings.evaluation.about, Examples(findings, pictures)
    points = findings.curve_points()
    thresholds = [0, findings.point.threshold, *(point.threshold for point in points)]
    by_threshold = Chart.spanning(min(thresholds), max(thresholds))
    page = templates.get_template("report.html").render(
        title=title,
        about=about,
        caveats=[words.format(about[key]) for key, words in CAVEATS.items() if about.get(key)],
        legend=LEGEND,
        findings=findings,
        is_active=findings.evaluation.vocabulary.task == "active",
        points=points,
        by_threshold=by_threshold,
        by_recall=Chart.spanning(0, 100),
        misses=examples.misses(),
        false_alarms=examples.false_alarms(),
    )
    # A file's name need not be valid Unicode.
    write_file(path, page.encode(errors="backslashreplace"))
