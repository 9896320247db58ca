"""The backbones that the lessons can use, behind one shape: pixels in, a grid of features out."""

from typing import Any, NamedTuple

from course_utils.export.convert import Precision
from course_utils.runtime import CourseError
from course_utils.runtime.quiet import silenced


class Preset(NamedTuple):
    repository: str  # on huggingface.co
    size: int
    precision: Precision  # the smallest kind of .tflite that keeps its accuracy
    size_argument: str = "image_shape"


BACKBONES = {
    "efficientnet-b0": Preset("timm/efficientnet_b0.ra_in1k", 224, "float16", "input_shape"),
    "resnet-18": Preset("timm/resnet18.a1_in1k", 224, "dynamic"),
    "mobilenet-v3": Preset("timm/mobilenetv3_small_100.lamb_in1k", 224, "float16"),
    "dinov2-small": Preset("facebook/dinov2-small", 168, "dynamic"),
}
# All four were trained on pixels standardised by ImageNet's means and deviations.
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_PATCH = 14


def download_backbone(name: str) -> str:
    """Fetch the weights unless they are cached, and return keras-hub's address for them."""
    from huggingface_hub import hf_hub_download

    if name not in BACKBONES:
        raise CourseError(f'There is no backbone "{name}". Choose from {", ".join(BACKBONES)}.')
    repository = BACKBONES[name].repository
    try:
        for file in ("config.json", "model.safetensors"):
            hf_hub_download(repository, file)
    except Exception as error:  # the client's own errors, and its HTTP library's
        raise CourseError(
            f"The weights of {name} could not be downloaded from huggingface.co "
            f"({type(error).__name__}). Check the network, or set `backbone_name` to another of "
            f"{', '.join(BACKBONES)}."
        ) from error
    return f"hf://{repository}"


def load_backbone(name: str, size: int | None = None) -> Any:
    """A frozen model from (size, size, 3) pixels of 0 to 255 to (rows, columns, features)."""
    import keras
    import keras_hub

    address, preset = download_backbone(name), BACKBONES[name]
    size = size or preset.size
    shape = (size, size, 3)
    with silenced():
        network = keras_hub.models.Backbone.from_preset(address, **{preset.size_argument: shape})
    pixels = keras.Input(shape)
    scaled = keras.layers.Rescaling(
        [1 / (255 * deviation) for deviation in _DEVIATION],
        [-mean / deviation for mean, deviation in zip(_MEAN, _DEVIATION, strict=True)],
    )(pixels)
    if name.startswith("dinov2"):
        # Its first token sums up the whole photo; the rest are the patches, row by row.
        tokens, side = network({"images": scaled}), size // _PATCH
        grid = keras.layers.Reshape((side, side, -1))(tokens[:, 1:] + tokens[:, :1])
    else:
        grid = network(scaled)
    backbone = keras.Model(pixels, grid, name=name.replace("-", "_"))
    backbone.trainable = False
    return backbone
