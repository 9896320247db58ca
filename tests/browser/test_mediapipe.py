"""MediaPipe reads a photo model's TFLite metadata, as ML Kit and Android Studio do."""

import shutil
import subprocess

import keras
import numpy as np
import pytest
from PIL import Image
from skimage.data import coffee

from course_utils.backbones import BACKBONES, load_backbone
from course_utils.backbones.doubt import add_doubt
from course_utils.backbones.exporting import export_photo_model
from course_utils.data import hand_signs
from course_utils.data.images import photo_pixels
from course_utils.export.convert import to_tflite
from course_utils.export.litert import LiteModel

PACKAGE = "@mediapipe/tasks-vision@1.2.3"
SIZE = 96
LABELS = ["crème", "猫 and dog"]
# The policy keeps the library from reaching any other host.
PAGE = """<meta charset="utf-8"><link rel="icon" href="data:,">
<meta http-equiv="Content-Security-Policy" content="connect-src 'self'">"""
CLASSIFY = """async ([model, picture]) => {
  const { FilesetResolver, ImageClassifier } = await import("./mediapipe.js");
  const files = await FilesetResolver.forVisionTasks("./package/wasm");
  const options = { baseOptions: { modelAssetPath: model }, scoreThreshold: -1 };
  const classifier = await ImageClassifier.createFromOptions(files, options);
  const image = await createImageBitmap(await (await fetch(picture)).blob());
  const { categories } = classifier.classify(image).classifications[0];
  return Object.fromEntries(categories.map((one) => [one.categoryName, one.score]));
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    if not (npm := shutil.which("npm")):
        pytest.skip("npm is not on PATH")
    folder = tmp_path_factory.mktemp("mediapipe")
    # `npm pack` only downloads: it runs none of the package's scripts.
    command = [npm, "pack", PACKAGE, "--prefer-offline", "--loglevel=error"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    shutil.unpack_archive(next(folder.glob("*.tgz")), folder)
    shutil.copy(folder / "package" / "vision_bundle.mjs", folder / "mediapipe.js")
    (folder / "index.html").write_text(PAGE)
    return folder


def test_mediapipe_gives_the_labels_and_the_same_probabilities(site, page, serve):
    files = [file for file in hand_signs.files("train")[:300] if file.parent.name in "05"]
    pixels = np.stack([photo_pixels(file, SIZE) for file in files])
    labels = np.array([file.parent.name == "5" for file in files], int)
    pooling = keras.layers.GlobalAveragePooling2D()
    extractor = keras.Sequential([load_backbone("resnet-18", SIZE), pooling])
    features = extractor.predict(pixels, verbose=0)
    head = keras.Sequential([keras.Input((512,)), keras.layers.Dense(2, activation="softmax")])
    head.compile(keras.optimizers.Adam(0.01), "sparse_categorical_crossentropy")
    head.fit(features[::2], labels[::2], epochs=20, verbose=0)
    head = add_doubt(head, (features[::2], labels[::2]), (features[1::2], labels[1::2]))
    _, tflite = export_photo_model(extractor, head, LABELS, BACKBONES["resnet-18"].precision)
    (site / "model.tflite").write_bytes(tflite)

    page.goto(serve(site).url)
    stranger = np.asarray(Image.fromarray(coffee()).resize((SIZE, SIZE)))
    for picture, total in ((pixels[0], 1), (stranger, 0)):
        Image.fromarray(picture).save(site / "picture.png")
        scores = page.evaluate(CLASSIFY, ["model.tflite", "picture.png"])
        wanted = dict(zip(LABELS, LiteModel(tflite).run(picture)[0], strict=True))
        assert scores == pytest.approx(wanted, abs=0.03)
        assert sum(scores.values()) == pytest.approx(total, abs=0.01)


def test_mediapipe_refuses_a_model_without_metadata(site, page, serve):
    model = keras.Sequential([keras.Input((8, 8, 3)), keras.layers.GlobalAveragePooling2D()])
    (site / "bare.tflite").write_bytes(to_tflite(model))
    Image.new("RGB", (8, 8)).save(site / "black.png")
    page.goto(serve(site).url)
    with pytest.raises(Exception, match="NormalizationOptions"):
        page.evaluate(CLASSIFY, ["bare.tflite", "black.png"])
