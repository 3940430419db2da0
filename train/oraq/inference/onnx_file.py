"""An exported model's file: how it is known, what it says of itself, and what it may not hold."""

import json
import os
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

from pydantic import ConfigDict, Field

from oraq.config.migrations import FORMAT_VERSION
from oraq.config.schema import DetectConfig
from oraq_data.errors import OraqError
from oraq_data.files import check_version, first_bytes
from oraq_data.secrets import redact
from oraq_data.settings import Settings
from oraq_data.vocabulary import Vocabulary

METADATA_KEY = "oraq"


class ExportInfo(Settings):
    """The part of a model's header that running and scoring need, which versions only add to.

    The student's own settings are passed over, so a plug-in's export runs without the plug-in.
    """

    model_config = ConfigDict(extra="ignore")

    detect: DetectConfig
    image_size: Annotated[int, Field(ge=32, le=4096)]
    vocabulary: Vocabulary
    threshold: float | None = None
    threshold_split: str | None = None
    started_from: str | None = None
    seen_coco: bool = False
    prior_models: dict[str, str] = {}
    oraq_version: str | None = None
    commit: str | None = None
    calibration_pictures: int | None = None  # an int8 model's


def require_extra(purpose: str, *modules: str) -> None:
    """Call it before importing any of them."""
    if not all(map(find_spec, modules)):
        raise OraqError(
            f'{purpose} needs the `onnx` extra: in Oraq\'s folder, `pip install ".[onnx]"`.'
        )
    # ONNX Runtime reports its use to its makers, unless this is set before it starts.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def is_onnx(path: Path) -> bool:
    """ONNX starts with its ir_version's tag. safetensors starts with a length, in 8 bytes."""
    start = first_bytes(path, 8) if path.is_file() else b""
    return start.startswith(b"\x08") and any(start[4:])


def is_exported(path: Path) -> bool:
    try:
        return is_onnx(path) and bool(_parse(path, path.read_bytes()))
    except OraqError:
        return False


def pack_header(header: dict[str, Any]) -> str:
    return json.dumps({"format_version": FORMAT_VERSION, **redact(header)})


def read_network(path: Path) -> tuple[bytes, ExportInfo]:
    """The file's network, checked to name no other file and no library.

    Oraq resizes and selects by itself, so that the image size and NMS can change after export.
    """
    from oraq.inference.onnx_serving import remove_serving

    content = path.read_bytes()
    model, header = _parse(path, content)
    check_version(path, header.get("format_version", 1), FORMAT_VERSION)
    if fault := next(_reaches_outside(model), None):
        raise OraqError(f"{path} is refused, since {fault}. Give a file as `oraq export` wrote it.")
    if remove_serving(model):
        content = model.SerializeToString()
    return content, ExportInfo.checked(header, str(path))


def read_onnx_header(path: Path) -> dict[str, Any]:
    return _parse(path, path.read_bytes())[1]


def _parse(path: Path, content: bytes) -> tuple[Any, dict[str, Any]]:
    import onnx
    from google.protobuf.message import DecodeError

    try:
        model = onnx.load_model_from_string(content)  # unlike `load`, it follows no reference
        metadata = {entry.key: entry.value for entry in model.metadata_props}
        return model, {**json.loads(metadata[METADATA_KEY])}
    except (DecodeError, KeyError, TypeError, ValueError, RecursionError):
        raise OraqError(
            f"{path} is not an ONNX model that `oraq export` wrote, or is cut off."
        ) from None


def _reaches_outside(message: Any) -> Iterator[str]:
    """Every part is visited, as tensors and nodes also lie in attributes and in functions."""
    import onnx

    if isinstance(message, onnx.TensorProto):
        if message.external_data or message.data_location == onnx.TensorProto.EXTERNAL:
            yield "it keeps weights in another file"
        return
    # A runtime's own operators include some that load compiled code.
    if isinstance(message, onnx.NodeProto) and (
        message.domain or not onnx.defs.has(str(message.op_type))
    ):
        yield f"its operator {message.op_type!r} is not one of the ONNX standard's"
    for field, value in message.ListFields():
        if field.message_type and field.message_type.name != "ValueInfoProto":
            for part in [value] if hasattr(value, "ListFields") else value:
                yield from _reaches_outside(part)
