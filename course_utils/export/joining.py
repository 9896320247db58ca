"""Joins two .tflite files end to end, which takes a tenth of the time of converting them as one."""

from typing import Any

import flatbuffers
from ai_edge_litert import schema_py_generated as schema


def unpack(tflite: bytes) -> Any:
    return schema.ModelT.InitFromPackedBuf(tflite, 0)


def pack(model: Any) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def join(first: bytes, second: bytes) -> Any:
    """An unpacked model in which the one output of `first` is the one input of `second`."""
    model, added = unpack(first), unpack(second)
    (graph,), (tail,) = model.subgraphs, added.subgraphs
    (seam,), (entry,) = graph.outputs, tail.inputs
    # Everything in a file is referred to by its place in a list. -1 is an input left out.
    places = {-1: -1, entry: seam}
    for place, tensor in enumerate(tail.tensors):
        if place != entry:
            places[place] = len(graph.tensors)
            tensor.name = b"head/" + tensor.name
            tensor.buffer += len(model.buffers)
            graph.tensors.append(tensor)
    for operator in tail.operators:
        operator.opcodeIndex += len(model.operatorCodes)
        operator.inputs = [places[place] for place in operator.inputs]
        operator.outputs = [places[place] for place in operator.outputs]
    graph.operators += tail.operators
    graph.outputs = [places[place] for place in tail.outputs]
    model.buffers += added.buffers
    model.operatorCodes += added.operatorCodes
    model.signatureDefs = None
    return model
