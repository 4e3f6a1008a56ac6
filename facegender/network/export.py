"""From trained weights to an ONNX file that needs no PyTorch."""

import logging
import warnings

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from facegender.features.recogniser import SIDE
from facegender.network.shape import FaceNetwork

LEAST_HALVED = 1000  # values in a tensor


class Outputs(nn.Module):  # type: ignore[misc]
    """The embedding, the hidden values and, given a `gender_head`, its probabilities."""

    def __init__(self, network: FaceNetwork, gender_head: int | None, sharpness: float) -> None:
        super().__init__()
        self.network, self.gender_head, self.sharpness = network, gender_head, sharpness
        self.names = ["embedding", "hidden"] + ([] if gender_head is None else ["gender"])

    def forward(self, faces: Tensor) -> tuple[Tensor, ...]:
        hidden, *heads = self.network(faces)
        if self.gender_head is None:
            return heads[0], hidden
        return heads[0], hidden, (self.sharpness * heads[self.gender_head]).softmax(1)


def as_onnx(outputs: Outputs, metadata: dict[str, str]) -> bytes:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # about the exporter's own internals
        program = torch.onnx.export(
            outputs.eval(),
            (torch.zeros(2, 3, SIDE, SIDE),),
            input_names=["faces"],
            output_names=outputs.names,
            dynamic_shapes=[{0: "n"}],
            verbose=False,
        )
    model = program.model_proto
    _forget_source(model.graph)
    _halve_weights(model.graph)
    onnx.helper.set_model_props(model, metadata)
    return bytes(model.SerializeToString())


def _forget_source(graph: onnx.GraphProto) -> None:
    """The exporter notes the path and line that each part came from."""
    graph.ClearField("value_info")
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        part.ClearField("metadata_props")


def _halve_weights(graph: onnx.GraphProto) -> None:
    """Store them as float16. A runtime widens them again when it loads the file."""
    for tensor in graph.initializer:
        values, name = onnx.numpy_helper.to_array(tensor), tensor.name
        if values.dtype == np.float32 and values.size >= LEAST_HALVED:
            tensor.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            widen = onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, widen)
