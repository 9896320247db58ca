"""Makes quantised dense layers run on Android's runtimes before 2.17, at no cost in accuracy.

Those allow one scale for a whole layer, where the converter gives each unit its own. Quantising
with one scale moves DINOv2's features a long way, so the units' scales become a multiplication.
"""

import copy
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from course_utils.export.joining import pack, unpack

_ONE_SCALE_VERSION = 9  # of FULLY_CONNECTED; a scale for each unit needs 12


def _add_constant(model: Any, name: bytes, values: Any) -> int:
    tensor: Any = schema.TensorT()  # its own types leave out the bytes and arrays that it takes
    buffer: Any = schema.BufferT()
    tensor.name, tensor.shape, tensor.buffer = name, values.shape, len(model.buffers)
    buffer.data = np.asarray(values, np.float32).view(np.uint8)
    model.buffers.append(buffer)
    model.subgraphs[0].tensors.append(tensor)
    return len(model.subgraphs[0].tensors) - 1


def _move_scales(model: Any, dense: Any, scales: Any) -> Any:
    """Return the multiplication that must follow `dense` once its weights have a scale of 1."""
    tensors, (result,) = model.subgraphs[0].tensors, dense.outputs
    name, (source, weights, bias) = tensors[result].name, dense.inputs
    if bias >= 0:
        values = model.buffers[tensors[bias].buffer].data.view(np.float32)
        bias = _add_constant(model, name + b"/bias", values / scales)
    tensors.append(copy.copy(tensors[result]))
    tensors[-1].name = name + b"/unscaled"
    dense.inputs, dense.outputs = [source, weights, bias], [len(tensors) - 1]
    times, options = schema.OperatorT(), schema.MulOptionsT()
    times.opcodeIndex, times.outputs = len(model.operatorCodes) - 1, [result]
    times.inputs = [*dense.outputs, _add_constant(model, name + b"/scales", scales)]
    times.builtinOptionsType, times.builtinOptions = schema.BuiltinOptions.MulOptions, options
    options.fusedActivationFunction = dense.builtinOptions.fusedActivationFunction
    dense.builtinOptions.fusedActivationFunction = schema.ActivationFunctionType.NONE
    return times


def with_one_scale_per_layer(tflite: bytes) -> bytes:
    """The same model, from a file with dynamic quantisation."""
    model, multiply = unpack(tflite), schema.OperatorCodeT()
    multiply.builtinCode = multiply.deprecatedBuiltinCode = schema.BuiltinOperator.MUL
    model.operatorCodes.append(multiply)
    graph, operators, changed = model.subgraphs[0], [], []
    for operator in graph.operators:
        operators.append(operator)
        code = model.operatorCodes[operator.opcodeIndex]
        if code.builtinCode == schema.BuiltinOperator.FULLY_CONNECTED:
            code.version = min(code.version, _ONE_SCALE_VERSION)
            stored = graph.tensors[operator.inputs[1]].quantization
            if stored and stored.scale is not None and len(stored.scale) > 1:
                operators.append(_move_scales(model, operator, stored.scale))
                changed.append(stored)
    for stored in changed:  # last, since two layers may share their weights
        stored.scale, stored.zeroPoint = [1.0], [0]
    graph.operators = operators
    # The converter worked this out for the layers as they were.
    model.metadata = [entry for entry in model.metadata if entry.name != b"min_runtime_version"]
    return pack(model) if changed else tflite
