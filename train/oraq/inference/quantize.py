"""From a float ONNX model to int8, with ONNX Runtime's tools.

The backbone's convolutions are quantised statically, and stay in int8 from one to the next. The
linear layers of the backbone and the encoder take their ranges from each picture, as a
transformer's vary widely. Attention, the decoders, the heads and the boxes stay in float. So does
a vision-language model, whose answers lie in hundredths of a cosine.
"""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnxruntime import quantization
from torch import nn

from oraq.models.student import Student
from oraq_data.errors import OraqError

# Without VNNI, a CPU adds two uint8 × int8 products in 16 bits. With `reduce_range` no weight
# passes 64, so that sum cannot saturate, and the file is right on any CPU.
WEIGHTS = {"weight_type": quantization.QuantType.QInt8, "per_channel": True, "reduce_range": True}
ENCODING_PARTS = {"backbone", "encoder"}  # a frozen detector has them further down


class _Pictures:
    def __init__(self, pictures: Sequence[NDArray[np.uint8]]) -> None:
        self.feeds = ({"pixels": pixels[None]} for pixels in pictures)

    def get_next(self) -> dict[str, NDArray[np.uint8]] | None:
        return next(self.feeds, None)


# The tools also take ranges of tensors that stay in float, and some of those are infinite.
@np.errstate(invalid="ignore")
def quantize(
    source: Path, target: Path, student: Student, pictures: Sequence[NDArray[np.uint8]]
) -> None:
    """Each node of `source` is named `student.<its module>/<its own name>`."""
    # This also folds each frozen BatchNorm into its convolution.
    quantization.quant_pre_process(source, target, skip_symbolic_shape=True)
    nodes = onnx.load(target).graph.node
    convolutions, products = _convolutions(nodes), _products(nodes, student)
    if not (convolutions or products):
        raise OraqError("The model has no backbone or encoder to quantise. Leave out --int8.")
    if products:
        quantization.quantize_dynamic(
            target, target, op_types_to_quantize=["MatMul"], nodes_to_quantize=products, **WEIGHTS
        )
    if convolutions:
        quantization.quantize_static(
            target,
            target,
            _Pictures(pictures),
            op_types_to_quantize=["Conv", "Add", "Relu", "MaxPool"],
            nodes_to_quantize=convolutions,
            activation_type=quantization.QuantType.QUInt8,
            # The mean of the pictures' extremes: the largest of all would waste most of the range.
            extra_options={"CalibMovingAverage": True},
            **WEIGHTS,
        )


def _convolutions(nodes: Collection[Any]) -> list[str]:
    """The backbone's, with the shortcuts, ReLUs and pools between them."""
    chosen = []
    quantised: set[str] = set()
    for node in nodes:
        if ".backbone." not in node.name:
            continue
        follows = node.op_type in ("Add", "Relu", "MaxPool") and quantised.issuperset(node.input)
        if node.op_type == "Conv" or follows:
            chosen.append(node.name)
            quantised.update(node.output)
    return chosen


def _products(nodes: Collection[Any], student: Student) -> list[str]:
    linear = {
        f"student.{name}"
        for name, module in student.named_modules()
        if type(module) is nn.Linear and not ENCODING_PARTS.isdisjoint(name.split("."))
    }
    return [n.name for n in nodes if n.op_type == "MatMul" and n.name.partition("/")[0] in linear]
