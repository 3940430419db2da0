"""`oraq features` and `oraq new`. Imports wait until one runs, so that --help is quick."""

from pathlib import Path
from typing import Annotated

from typer import Option

Changes = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change any setting, such as student.detector."),
]


def features(
    shards: Annotated[Path, Option(help="The dataset's manifest, such as manifests/mine.json.")],
    recipe: Annotated[str, Option(help="A name or file.")] = "fast",
    in_build: Annotated[
        bool, Option("--in-build", help="Keep them in the build, as `dvc repro` does.")
    ] = False,
    changes: Changes = None,
) -> None:
    """Run the frozen models over a dataset once. A run does so itself where it must."""
    from oraq.engine.features import make_features
    from oraq_data.settings import parse_assignments

    print(make_features(shards, recipe, parse_assignments(changes or []), in_build))


def new(
    out: Annotated[Path, Option(help="The model to write, such as model.safetensors.")],
    objects: Annotated[str | None, Option(metavar="A,B", help="Such as mug,bike.")] = None,
    verbs: Annotated[
        str | None,
        Option(metavar="A,B", help="Such as hold,ride. Without any, it finds active objects."),
    ] = None,
    dataset: Annotated[
        str | None, Option(help="Take the names from this built-in dataset, or card.")
    ] = None,
    changes: Changes = None,
) -> None:
    """Make a model from names alone. It predicts at once, and fine-tunes with --init."""
    from oraq.engine.untrained import names_of, write_untrained
    from oraq_data.settings import parse_assignments

    write_untrained(names_of(objects, verbs, dataset), parse_assignments(changes or []), out)
    print(f"Wrote {out}. Try it: oraq predict {out} PHOTOS --out found.jsonl --draw drawn")
