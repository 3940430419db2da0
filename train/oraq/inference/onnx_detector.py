"""An exported model, float or int8, run by ONNX Runtime."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from oraq.config.schema import Precision
from oraq.data.layout import Size
from oraq.inference.detector import Detector, adjusted
from oraq.inference.onnx_file import ExportInfo, read_network, require_extra
from oraq.inference.postprocess import PostProcessor
from oraq.structures import Candidates
from oraq_data.errors import OraqError

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"


class OnnxDetector(Detector):
    """Only the network differs: the pixels, the post-processor and the names are a Detector's."""

    info: ExportInfo

    def __init__(
        self,
        path: Path,
        device: str | None = None,
        precision: Precision = "auto",
        nms: float | None = None,
        image_size: int | None = None,
    ) -> None:
        require_extra(f"Running {path}", "onnx", "onnxruntime")
        content, info = read_network(path)
        self.info = adjusted(info, nms, image_size)
        is_int8 = bool(self.info.calibration_pictures)
        if precision == "bf16" or (precision == "fp32" and is_int8):
            raise OraqError(
                f"{path} computes in {'int8' if is_int8 else 'float32'}, as it was exported. "
                f"For {precision}, give its model.safetensors."
            )
        self.path, self.bf16 = path, False
        self.device = _choose_device(path, device, is_int8)
        self.postprocess = PostProcessor(self.info.detect, self.info.vocabulary)
        with self._plain_errors():
            self.session = open_session(content, self.device)
        if self.device.type == "cuda" and CUDA not in self.session.get_providers():
            raise OraqError(
                f"ONNX Runtime could not start on {self.device}. Install the CUDA and cuDNN that "
                "it needs, or set CUDA_VISIBLE_DEVICES= to use the CPU."
            )

    def batch_limit(self, size: Size) -> int:
        return 1  # the exported graph's

    def run(self, pixels: Tensor) -> tuple[None, Candidates]:
        names = Candidates._fields if self.info.vocabulary.task == "hoi" else Candidates._fields[:2]
        with self._plain_errors():
            outputs = self.session.run(names, {"pixels": pixels.numpy()})
        return None, Candidates(*map(torch.from_numpy, outputs))

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # the runtime's errors have no class in common
            raise OraqError(f"ONNX Runtime cannot run {self.path}: {error}") from None


def session_options() -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3  # errors alone
    # Left to itself, it ignores OMP_NUM_THREADS and counts cores that the process may not use.
    options.intra_op_num_threads = torch.get_num_threads()
    # Otherwise it guesses, and could read the bytes as something that was never checked.
    options.add_session_config_entry("session.load_model_format", "ONNX")
    # Between pictures, the cores are for decoding and drawing.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return options


def open_session(content: bytes, device: torch.device) -> Any:
    import onnxruntime

    providers: list[Any] = [CPU]
    if device.type == "cuda":
        # The default times every algorithm anew for each picture's size.
        settings = {"device_id": device.index or 0, "cudnn_conv_algo_search": "HEURISTIC"}
        providers.insert(0, (CUDA, settings))
    return onnxruntime.InferenceSession(
        content, session_options(), providers, read_config_from_model=0, enable_fallback=0
    )


def _choose_device(path: Path, wanted: str | None, is_int8: bool) -> torch.device:
    import onnxruntime

    has_cuda = CUDA in onnxruntime.get_available_providers()
    if not wanted:
        return torch.device(
            "cuda" if has_cuda and not is_int8 and torch.cuda.is_available() else "cpu"
        )
    device = torch.device(wanted)
    if device.type != "cpu" and is_int8:
        raise OraqError(f"{path} is in int8, which is for a CPU. On {device}, use the float model.")
    if device.type != "cpu" and not (device.type == "cuda" and has_cuda):
        raise OraqError(
            f"This ONNX Runtime has no provider for {device}. For CUDA, install onnxruntime-gpu in "
            "place of onnxruntime. Or give the model.safetensors."
        )
    return device
