"""The model card: a page of Markdown beside each model, in the form that the hub shows."""

import hashlib
import re
from pathlib import Path

import yaml

from oraq.inference.summary import describe, summarize
from oraq_data.files import is_stream, write_file
from oraq_data.progress import console

# The last line. Its digest of the rest tells Oraq's own card from one that someone has edited.
SEAL = "<!-- Written by Oraq, which replaces it unless it was edited: {} -->\n"

PAGE = """\
---
{metadata}---

# A detector of {task}

This is the card of {file}, which was made with Oraq.

| | |
|---|---|
{rows}

## Use

```python
from oraq import Detector

detector = Detector.load({name!r})  # or its URL, or its name on the hub
found = detector("photo.jpg", min_score=detector.threshold)
print(found.to_dicts())
found.draw().save("drawn.jpg")
```
{onnx}
## Limits

- It finds only what it was made for, and on pictures unlike its own it may do far worse.
- {evidence}
- Oraq has not measured whether it works equally well for all people.
- The terms of its training data, and of the weights that it started from, may apply to it.
"""
ONNX = """
ONNX Runtime alone runs it too. The input `pixels` is 1 × height × width × 3, RGB in uint8, of any
size. The outputs `verb`, `object`, `score`, `human_box` and `object_box` have a row for each
detection, best first, with boxes as x1, y1, x2, y2 in the picture's pixels.
"""
SCORED = "The scores are from one run. A small split makes them uncertain by several points."
UNSCORED = "It records no scores. Run `oraq evaluate` on labelled pictures before you rely on it."


def card_of(model: Path) -> Path:
    """With the whole name, so that model.onnx and model.safetensors each have their own."""
    return model.with_name(f"{model.name}.md")


def write_model_card(model: Path) -> None:
    """From the model's header alone, which holds no secret."""
    if is_stream(model):
        return
    path = card_of(model)
    if path.exists() and not _is_unedited(path):
        console.print(f"{path} is left as it is, since it was edited. It may be out of date.")
        return
    page = _page(model)
    write_file(path, page + _seal(page))


def _page(model: Path) -> str:
    summary = summarize(model)
    lines = describe(summary, classes_shown=len(summary["objects"]) + len(summary["verbs"]))
    tag = "human-object-interaction" if summary["task"] == "hoi" else "active-object-detection"
    metadata = {"library_name": "oraq", "pipeline_tag": "object-detection", "tags": [tag]}
    return PAGE.format(
        metadata=yaml.safe_dump(metadata),
        task=lines.pop("task"),
        file=_as_text(model.name),
        name=model.name,
        rows="\n".join(f"| {_as_text(key)} | {_as_text(value)} |" for key, value in lines.items()),
        onnx=ONNX if summary["format"] == "onnx" else "",
        evidence=SCORED if any(summary["scores"].values()) else UNSCORED,
    )


def _as_text(value: str) -> str:
    """A class's name must not become a link, a tag or another cell."""
    one_line = " ".join(value.encode(errors="replace").decode().split())
    return re.sub(r"[\\`*\[\]<>|&~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line)


def _seal(page: str) -> str:
    return "\n" + SEAL.format(hashlib.sha256(page.encode()).hexdigest()[:12])


def _is_unedited(path: Path) -> bool:
    text = path.read_text("utf-8", errors="replace") if path.is_file() else ""
    page = text[: -len(_seal(""))]
    return text == page + _seal(page)
