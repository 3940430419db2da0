"""The `oraq-pipeline` command. Imports wait until a command runs, so that --help is quick."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

import typer

from oraq_data.errors import OraqError, plain_errors

app = typer.Typer(
    help="Build a dataset's priors and shards, and look at them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
Name = Annotated[str, typer.Argument(help="The dataset's name.")]


@app.command()
def init(folder: Annotated[Path, typer.Argument(help="Where the workspace goes.")]) -> None:
    """Make a workspace, or bring Oraq's stages in its dvc.yaml up to date."""
    from oraq_pipeline.workspace import commands

    commands.init(folder)
    print(f"{folder} is a workspace. In it, run `oraq-pipeline add NAME ROOT`, then `dvc repro`.")


@app.command()
def add(
    name: Name,
    root: Annotated[Path, typer.Argument(help="The folder of the download or your pictures.")],
    labels: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="Your labels, for which a card is written. Repeat it for several files: a "
            "picture keeps the last one's labels.",
        ),
    ] = None,
    label_format: Annotated[
        Literal["label-studio", "cvat", "coco", "yolo", "pairs"] | None,
        typer.Option("--format", help="The format of --labels."),
    ] = None,
    images: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where their pictures are. By default, anywhere in ROOT."),
    ] = None,
    priors: Annotated[
        Literal["full", "doq", "light", "fast", "none"] | None,
        typer.Option(
            help="Which priors to build; `fast` is only the features that its recipe reads. The "
            "default is the card's."
        ),
    ] = None,
    plug_ins: Annotated[
        list[str] | None,
        typer.Option("--prior", metavar="NAME", help="Also build this prior of another package."),
    ] = None,
    card: Annotated[
        str | None, typer.Option(help="Your dataset's card, or a built-in dataset's name.")
    ] = None,
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change the card.")
    ] = None,
    skip_bad: Annotated[
        bool, typer.Option("--skip-bad", help="Leave out, and list, records that cannot be used.")
    ] = False,
) -> None:
    """Check a dataset's folder and enable it in params.yaml."""
    from oraq_data.settings import parse_assignments
    from oraq_pipeline.workspace import commands
    from oraq_pipeline.workspace.exports import Exports

    card_changes = parse_assignments(changes or [])
    if labels and card:
        raise OraqError("--labels writes a card, so it does not go with --card. Give one of them.")
    if labels and label_format:
        exports = Exports(labels, label_format, images)
        lines = commands.add_labels(
            name, root, exports, priors, plug_ins or [], card_changes, skip_bad
        )
    elif labels:
        raise OraqError("--labels needs --format: label-studio, cvat, coco, yolo or pairs.")
    elif label_format or images:
        raise OraqError("--format and --images describe --labels. Give that too.")
    else:
        lines = commands.add(name, root, priors, plug_ins or [], card, card_changes, skip_bad)
    print(*lines, f"{name} is in params.yaml. Next: `dvc repro`.", sep="\n")


@app.command()
def inspect(
    name: Name,
    table: Annotated[str | None, typer.Argument(help="Without one, a summary of all.")] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(help="A filter, such as object=horse, rank<=3 or description~knife."),
    ] = None,
    limit: Annotated[int, typer.Option(min=0, help="How many rows to show.")] = 20,
) -> None:
    """Show a build's tables in the terminal."""
    from rich.console import Console

    from oraq_pipeline.build import Build
    from oraq_pipeline.inspection import tables

    build = Build.open(name)
    shown = tables.rows_of(build, table, where or [], limit) if table else tables.summary(build)
    Console(width=None if sys.stdout.isatty() else 400).print(shown)


@app.command()
def report(
    name: Name,
    out: Annotated[Path | None, typer.Option(help="The default is data/NAME/report.html.")] = None,
) -> None:
    """Show a build, with pictures, as one HTML file."""
    from oraq_data.files import is_stream
    from oraq_pipeline.build import Build
    from oraq_pipeline.inspection.report import write_report

    path = out or Path("data", name, "report.html")
    write_report(Build.open(name), path)
    if not is_stream(path):
        print(f"Wrote {path}")


@app.command(hidden=True)
def run(stage: str, name: Name) -> None:
    """Run one stage. dvc.yaml calls this."""
    from oraq_data.files import remove_partial
    from oraq_pipeline.build import Build

    build = Build.open(name)
    if stage not in build.stages:
        raise OraqError(
            f"{name} has no stage {stage} in params.yaml. Run `oraq-pipeline init .` to bring "
            "dvc.yaml up to date."
        )
    for folder in ("tables", "survey", "."):
        remove_partial(build.folder / folder)
    build.stages[stage].run(build)


def main() -> None:
    if not all(map(find_spec, ("dvc", "distributed", "faiss", "open_clip"))):
        sys.exit(
            "error: oraq-pipeline needs Oraq's `cpu` extra, or `gpu` for FAISS on a GPU. Install "
            'Oraq again with it: in its folder, `pip install ".[cpu]"`.'
        )
    with plain_errors():
        app()
