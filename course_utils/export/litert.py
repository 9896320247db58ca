"""Runs .tflite files, without TensorFlow."""

import functools
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import ArrayLike, NDArray

from course_utils.runtime import CourseError
from course_utils.runtime.quiet import silenced


def _name(model: bytes | Path) -> str:
    return "This .tflite" if isinstance(model, bytes) else str(model)


def _damaged(name: str, error: Exception) -> CourseError:
    reason = str(error).strip().partition("\n")[0]
    return CourseError(
        f"{name} is damaged, or is not a model that LiteRT can run. Export it again. ({reason})"
    )


def load_interpreter(model: bytes | Path, threads: int = 1) -> Interpreter:
    content = model if isinstance(model, bytes) else model.read_bytes()
    try:
        with silenced():
            interpreter = Interpreter(model_content=content, num_threads=threads)
            interpreter.allocate_tensors()
    except (ValueError, RuntimeError) as error:
        raise _damaged(_name(model), error) from error
    return interpreter


class LiteModel:
    """A .tflite model that takes one image at a time. Use one instance a thread."""

    def __init__(self, model: bytes | Path, threads: int = 1) -> None:
        self._name = _name(model)
        self._interpreter = load_interpreter(model, threads)
        self._input = self._interpreter.get_input_details()[0]
        # The converter may list outputs in any order, but it numbers their names in the model's.
        self._outputs = sorted(self._interpreter.get_output_details(), key=lambda out: out["name"])
        self.input_shape = tuple(int(side) for side in self._input["shape"][1:])
        self.output_shapes = [tuple(int(n) for n in out["shape"][1:]) for out in self._outputs]

    def run(self, image: ArrayLike) -> list[NDArray[np.float32]]:
        """Every output for one image, in the order that the Keras model has them."""
        batch = np.asarray(image, self._input["dtype"]).reshape(1, *self.input_shape)
        self._interpreter.set_tensor(self._input["index"], batch)
        try:
            self._interpreter.invoke()
        except RuntimeError as error:
            raise _damaged(self._name, error) from error
        return [self._interpreter.get_tensor(out["index"])[0] for out in self._outputs]

    def predict(self, images: Iterable[ArrayLike]) -> NDArray[np.float32]:
        """Like Keras's `predict`, for a model with one output."""
        return np.stack([self.run(image)[0] for image in images])


class LiteFunctions:
    """A .tflite with named signatures, which each take one picture. Use one instance a thread."""

    def __init__(self, model: bytes | Path) -> None:
        self._name = _name(model)
        self._runner = functools.cache(load_interpreter(model).get_signature_runner)

    def run(self, signature: str, picture: NDArray[np.float32]) -> dict[str, NDArray[np.float32]]:
        try:
            return dict(self._runner(signature)(picture=picture[None, ..., None]))
        except (ValueError, RuntimeError) as error:
            raise _damaged(self._name, error) from error
