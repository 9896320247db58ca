# %% [markdown]
# # 06 · Export: how small can a model get?
#
# Your model needs Python and TensorFlow, a download of hundreds of megabytes. A phone has neither.
# So the model must leave as a file that something much lighter can run, and we must make sure that
# it is still the same model when it arrives.
#
# **You will** save a model in three formats, shrink it in three ways, and measure the size, speed
# and accuracy of every file. Then you fit a model of your own into 40 kB.
#
# **Time:** about an hour.

# %% tags=["parameters"]
profile = None  # "quick" does a little of everything, for tests
seed = 0  # another number gives other random choices
data_dir = None  # a folder to search before any download
output_dir = None  # where results go; None is your course folder

# %%
from course_utils.runtime import start

run = start(profile, seed, data_dir, output_dir)

# %% tags=["imports"]
import time

import keras
import numpy as np
import pandas as pd
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter
from keras import layers

from course_utils.data import clothes, mnist
from course_utils.exercises import check
from course_utils.export.bundle import digits_bundle
from course_utils.export.litert import LiteModel
from course_utils.plots.diagrams import show_diagram
from course_utils.plots.images import show_images
from course_utils.plots.training import show_bars
from course_utils.runtime.quiet import silenced

# %%
bundle = digits_bundle()
model = bundle.load_keras()
(train_images, _), (val_images, val_labels) = mnist.train_and_validation()
folder = run.fresh("exports")
folder.mkdir()
files = {}

# %% [markdown]
# There are three formats, for three destinations.
#
# | Format | Holds | For |
# |---|---|---|
# | `.keras` | the layers and their weights | you, later, in Keras |
# | SavedModel | the arithmetic and the weights | servers, and converters |
# | `.tflite` | the same, packed into one small file | phones, browsers and small devices |
#
# ## `.keras`: to carry on working
#
# One line saves, and one loads. The rule of this lesson is that **an export is not done until you
# have run it**, so we compare its probabilities with the original's.

# %%
model.save(folder / "digits.keras")
reloaded = keras.saving.load_model(folder / "digits.keras")

some = val_images[:10].astype("float32")
expected = model.predict(some, verbose=0)
gaps = {"keras": np.abs(reloaded.predict(some, verbose=0) - expected).max()}
print("largest difference:", gaps["keras"])
show_images(some, reloaded.predict(some, verbose=0).argmax(axis=1), title="The reloaded model")

# %% [markdown]
# ## SavedModel: the arithmetic alone
#
# `export` runs the model once and records each operation. That record is a **graph**, and it runs
# without Keras. The **signature** says what input it takes: here one image at a time, as on a
# phone. (`silenced` only hides a page of log messages.)

# %%
one_image = tf.TensorSpec((1, 28, 28, 1), tf.float32)
with silenced():
    model.export(folder / "saved_model", input_signature=[one_image])
print(sorted(path.name for path in (folder / "saved_model").iterdir()))

# %%
served = tf.saved_model.load(folder / "saved_model")
gaps["saved_model"] = np.abs(served.serve(some[:1]) - expected[:1]).max()
print(f"largest difference: {gaps['saved_model']:.6f}")

# %% [markdown]
# The two agree to five decimal places or better. Do not expect every last digit: adding the same
# numbers in another order rounds differently.
#
# ## `.tflite`: for a phone
#
# **LiteRT**, formerly called TensorFlow Lite, is a small program that runs models and cannot train
# them. A converter turns the SavedModel into its format. The line that begins
# `converter._experimental` matters only when we shrink the file, below: without it, many Android
# apps refuse the result.


# %%
def new_converter(saved_folder):
    converter = tf.lite.TFLiteConverter.from_saved_model(str(saved_folder))
    converter._experimental_disable_per_channel_quantization_for_dense_layers = True
    return converter


# %%
with silenced():
    files["float32"] = new_converter(folder / "saved_model").convert()
print(f"{len(files['float32']):,} bytes for {model.count_params():,} parameters")

# %% [markdown]
# That is about four bytes per parameter, the size of a `float32`. To run it, you load it into an
# **interpreter**, and ask what goes in and what comes out.

# %%
with silenced():
    interpreter = Interpreter(model_content=files["float32"])
    interpreter.allocate_tensors()
way_in, way_out = interpreter.get_input_details()[0], interpreter.get_output_details()[0]
print("in: ", way_in["shape"], way_in["dtype"].__name__)
print("out:", way_out["shape"], way_out["dtype"].__name__)

# %% [markdown]
# Then there are three steps, the same in Python, Kotlin or Swift: set the input, invoke, and read
# the output.

# %%
interpreter.set_tensor(way_in["index"], some[:1])
interpreter.invoke()
output = interpreter.get_tensor(way_out["index"])
print("it reads", output.argmax(), "and the label is", val_labels[0])

# %% [markdown]
# ### Exercise: run a `.tflite`
#
# Given a ready interpreter and one image of shape `(28, 28, 1)` and type `uint8`, return the digit
# that the model reads. Unlike Keras, an interpreter converts nothing for you.


# %% tags=["exercise"]
def read_digit(interpreter, image):
    way_in, way_out = interpreter.get_input_details()[0], interpreter.get_output_details()[0]
    # <solution>
    interpreter.set_tensor(way_in["index"], image[None].astype("float32"))
    interpreter.invoke()
    return interpreter.get_tensor(way_out["index"]).argmax()
    # </solution>


check("06.read_digit", read_digit)
# hint: It wants a batch of one, in `float32`. Do not divide by 255: the model does that itself.
# hint: Pass `image[None].astype("float32")` to `set_tensor`, then follow the three steps above.

# %% [markdown]
# ## Making it smaller
#
# A weight such as 0.12837461 does not need all those digits. **Quantisation** stores numbers more
# coarsely.

# %%
show_diagram("quantisation")

# %% [markdown]
# To fit a layer's weights into one byte each, choose a step so that the largest is 127
# steps from zero, and store each weight as a whole number of steps.

# %%
weights = np.array([0.12837461, -0.5, 0.31, 0.002])
step = np.abs(weights).max() / 127
stored = np.round(weights / step).astype("int8")
print("stored:  ", stored)
print("restored:", (stored * step).round(4))

# %% [markdown]
# ### Exercise: how coarse is too coarse?
#
# A **bit** is one 0 or 1, and a byte is eight of them. Do the same for any number of bits, and
# return the restored weights. With 8 bits the largest weight is $2^7 - 1 = 127$ steps from zero,
# because one bit holds the sign. With 4 bits it is only 7.
#
# Afterwards, run these lines in a new cell with 4, 3 and 2 bits. When does the model begin to
# misread? The `if` skips the biases and other short lists, which take little room.
#
# ```python
# reloaded.set_weights([quantise(w, 4) if w.ndim > 1 else w for w in model.get_weights()])
# print(reloaded.predict(some, verbose=0).argmax(axis=1), val_labels[:10])
# ```


# %% tags=["exercise"]
def quantise(weights, bits):
    # <solution>
    step = np.abs(weights).max() / (2 ** (bits - 1) - 1)
    return np.round(weights / step) * step
    # </solution>


check("06.quantise", quantise)
# hint: Only the 127 changes. Write it in terms of `bits`.
# hint: It is `2 ** (bits - 1) - 1`. Remember to multiply by the step again at the end.

# %% [markdown]
# The converter offers three kinds. **Dynamic range** quantisation does what you just did: one byte
# per weight.

# %%
converter = new_converter(folder / "saved_model")
converter.optimizations = [tf.lite.Optimize.DEFAULT]
with silenced():
    files["dynamic"] = converter.convert()

# %% [markdown]
# **Float16** is gentler. It keeps fractions, in two bytes each.

# %%
converter = new_converter(folder / "saved_model")
converter.optimizations = [tf.lite.Optimize.DEFAULT]
converter.target_spec.supported_types = [tf.float16]
with silenced():
    files["float16"] = converter.convert()

# %% [markdown]
# **Int8** goes furthest: the numbers passing between layers become single bytes too, which some
# small chips require. To choose their steps, the converter has to watch a few typical images go
# through. They come from the training set. `yield` hands over one at a time.


# %%
def typical_images():
    for image in train_images[:200]:
        yield [image[None].astype("float32")]


# %%
converter = new_converter(folder / "saved_model")
converter.optimizations = [tf.lite.Optimize.DEFAULT]
converter.representative_dataset = typical_images
with silenced():
    files["int8"] = converter.convert()

# %%
for name, content in files.items():
    (folder / f"digits_{name}.tflite").write_bytes(content)
sizes = {name: len(content) / 1000 for name, content in files.items()}
show_bars(sizes, title="The same model, four ways", label="kilobytes", form="{:.0f}")

# %% [markdown]
# Float16 halves the file, and the one-byte kinds cut it to less than a third.
#
# ## What did that cost?
#
# Quantising changes every weight, so each file is a slightly different model and needs its own
# score. `LiteModel` wraps the three steps that you wrote above. We also time it: the wait for one
# answer is the **latency**.


# %%
def measure(name, images, labels):
    lite = LiteModel(folder / f"digits_{name}.tflite")
    began = time.perf_counter()
    answers = lite.predict(images).argmax(axis=1)
    milliseconds = 1000 * (time.perf_counter() - began) / len(images)
    return {"kB": sizes[name], "ms per digit": milliseconds, "accuracy": (answers == labels).mean()}


# %% [markdown]
# Picking a file is a choice, so it is made on the validation set. Our rule: take the smallest that
# loses no more than a tenth of a point.

# %%
trial = pd.DataFrame([measure(name, val_images, val_labels) for name in files], index=list(files))
least = trial["accuracy"]["float32"] - 0.001
good_enough = trial[trial["accuracy"] >= least]
chosen = good_enough["kB"].idxmin()  # the name of the smallest
print("chosen:", chosen)

# %% [markdown]
# Now the test set can report on all of them, 10,000 digits each.

# %%
test_images, test_labels = mnist.test_set()
report = pd.DataFrame(
    [measure(name, test_images, test_labels) for name in files], index=list(files)
)
keras_accuracy = (model.predict(test_images, 500, verbose=0).argmax(axis=1) == test_labels).mean()
print(f"Keras itself: {keras_accuracy:.4f}")
report.round({"kB": 0, "ms per digit": 3})

# %% [markdown]
# Every file is within 0.2 points of Keras, and answers in under a millisecond. So for this model,
# shrinking is nearly free. That is not a law: int8 can ruin some larger networks while converting
# with no warning, and only a score will tell you.
#
# ### Exercise: did the answers change?
#
# Two models can have the same accuracy and make different mistakes. A stricter test, which needs no
# labels, is how often they give the same answer. Given two arrays of probabilities, with a row for
# each image, return the share of images on which they pick the same class.


# %% tags=["exercise"]
def agreement(first, second):
    # <solution>
    return (first.argmax(axis=1) == second.argmax(axis=1)).mean()
    # </solution>


check("06.agreement", agreement)
# hint: The probabilities will never be exactly equal. Compare the answers.
# hint: `argmax(axis=1)` gives one answer for each row.

# %% [markdown]
# ## Do not forget the labels
#
# A `.tflite` gives out ten numbers and no names. The names travel beside it in `labels.txt`, one
# per line, in the order of the outputs. For digits that seems silly. For `cats` and `dogs`, the
# wrong order makes a perfect model wrong every time, with no error. So write the file from the list
# that training used, never by hand.

# %%
from course_utils.runtime.colab import download

(folder / "labels.txt").write_text("\n".join(bundle.labels) + "\n", encoding="utf-8")
download(folder)

# %% [markdown]
# You have now made by hand most of what a course bundle holds:

# %%
print(sorted(path.name for path in bundle.folder.iterdir()))

# %% [markdown]
# `bundle.json` notes the input size and the scores. The bundle's `model.tflite` has one thing more
# than today's files: the framing of lesson 05 is built into it, so it takes a picture just as it
# was drawn. In a terminal, `course predict my_digit.png` runs such a file without loading
# TensorFlow.
#
# ## Your turn: a clothes model in 40 kB
#
# A small camera has room for a model of 40,000 bytes. Train a model for the clothes of lesson 02,
# export it to `run.scratch / "clothes"`, which is a temporary folder, and convert that. Set
# `small_file` to the bytes that `convert()` returns. The file must fit, take one picture with
# pixels of 0 to 255, and **reach 83%** on held-out pictures. Work out first how many parameters you
# can afford.

# %% tags=["exercise", "task"]
(x_train, y_train), (x_val, y_val) = clothes.train_and_validation()
# <solution>
small = keras.Sequential([keras.Input((28, 28, 1)), layers.Rescaling(1 / 255)])
small.add(layers.Conv2D(16, 3, activation="relu"))
small.add(layers.MaxPooling2D())
small.add(layers.Flatten())
small.add(layers.Dense(10, activation="softmax"))
small.compile(optimizer="adam", loss="sparse_categorical_crossentropy")
small.fit(x_train, y_train, epochs=8, verbose=0)

saved = str(run.scratch / "clothes")
with silenced():
    small.export(saved, input_signature=[tf.TensorSpec((1, 28, 28, 1), tf.float32)])
    converter = tf.lite.TFLiteConverter.from_saved_model(saved)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter._experimental_disable_per_channel_quantization_for_dense_layers = True
    small_file = converter.convert()
# </solution>

check("06.small_file", small_file)
# hint: At one byte per weight, you can afford about 35,000 parameters. `count_params()` tells you
#   before you train.
# hint: One convolution with 16 filters, pooling and a dense layer have 27,210. Train that for 8
#   epochs.
# hint: The steps are `export` to a new folder, `from_saved_model`, set `optimizations`, and
#   `convert`.

# %% [markdown]
# ## Quiz

# %% [markdown] tags=["quiz"]
# **1. You want to train your model further next week. Which file do you keep?**
# - [x] `.keras` | It brings back the layers and weights. `compile` it, and you can `fit` again.
# - [ ] `.tflite` | It only runs. The layers have been merged, and the weights perhaps rounded.
# - [ ] `labels.txt` | Keep it too, but it holds only names.

# %% [markdown] tags=["quiz"]
# **2. A model has 5 million parameters. About how large is its dynamic range `.tflite`?**
# - [ ] 20 MB | That is the float32 file, at four bytes each.
# - [ ] 10 MB | That is float16.
# - [x] 5 MB | One byte per weight.

# %% [markdown] tags=["quiz"]
# **3. An app divides the pixels by 255 before it calls our `.tflite`. What happens?**
# - [ ] An error | The shape and type are right, so nothing complains.
# - [x] It runs, and reads badly | The model divides by 255 again, and sees an almost black picture.
# - [ ] Nothing changes | The model cannot know that the division has already been done.

# %% [markdown]
# ## Recap
#
# - `.keras` is for carrying on, SavedModel for serving and converting, and `.tflite` for devices.
# - Quantisation makes a file two to four times smaller, often at almost no cost.
# - Always score the file that you ship, and ship its labels with it.
#
# ## Next
#
# The file is ready to travel: [07 · How does a model get onto your phone?](07_deploy.ipynb)

# %% tags=["results"]
from course_utils.runtime import record

record(
    gaps=gaps,
    report=report.to_dict(),
    keras_accuracy=keras_accuracy,
    parameters=model.count_params(),
    scored_on=len(test_labels),
)
