# %% [markdown]
# # 07 · Deploy: how does a model get onto your phone?
#
# So far your model works only where Python and TensorFlow are installed. A friend's phone has
# neither, but it does have a web browser. To **deploy** a model is to put it where people can use
# it, and a browser is the shortest way there: no app store, and nothing to install first.
#
# **You will**
# - export a model for TensorFlow.js, and write a drawing page short enough to read
# - find out what that page gets wrong
# - build the full app, and open it on your phone
# - see what an Android or iOS app needs from you
# - train a model of your own, and make it ready for the app
#
# **Time:** about an hour. You need no JavaScript: we explain the little that appears.

# %% tags=["parameters"]
profile = None  # "quick" does a little of everything, for tests
seed = 0  # another number gives other random choices
data_dir = None  # a folder to search before any download
output_dir = None  # where results go; None is your course folder

# %%
from course_utils.runtime import start

run = start(profile, seed, data_dir, output_dir)

# %% tags=["imports"]
import json
import math

import keras
import numpy as np
from IPython import display
from keras import layers
from PIL import Image

from course_utils.data import clothes
from course_utils.exercises import check
from course_utils.export.app import show_app, write_app
from course_utils.export.bundle import digits_bundle
from course_utils.export.classifier import Classifier, fit_in_square
from course_utils.export.convert import to_tflite
from course_utils.export.folder import write_files
from course_utils.export.litert import LiteModel
from course_utils.export.tfjs import write_tfjs
from course_utils.handwriting.strokes import SAMPLES, make_pictures, render
from course_utils.plots.images import show_images
from course_utils.plots.training import show_bars
from course_utils.runtime import colab, paths

# %% [markdown]
# This is where we are going:

# %%
description = "The app reading a drawn 3, a drawn 42, and two numbers on ruled paper"
display.Image(paths.NOTEBOOKS / "images" / "app.png", width=640, metadata={"alt": description})

# %% [markdown]
# There are two ways to build such a thing. The phone could send each picture to a computer of
# yours, which runs the model and sends the answer back. Or you send the *model* to the phone, once.
# We take the second way, called **on-device** prediction. The pictures stay private, it works
# with no signal, and you have no computer to keep running. The price is that the model must be
# small, and that anyone who has the app can copy it.
#
# ## A model for the browser
#
# Browsers run a language called **JavaScript**. They know nothing of neural networks, so a page
# brings along a **runtime**: a library that reads a model's files and does its arithmetic. Our
# first is **TensorFlow.js**. `write_tfjs` saves a Keras model in its format, and puts the runtime
# beside it. (The first time, that is a download.)

# %%
bundle = digits_bundle()
model = bundle.load_keras()
page_folder = write_tfjs(model, run.output / "page")

for name in ["model.json", "weights.bin", "tf.min.js"]:
    print(f"{name:12}{(page_folder / name).stat().st_size:>10,} bytes")

# %% [markdown]
# A model is only a list of layers and many numbers, and here each has its own file.
# `model.json` is text in **JSON**, a notation much like Python's lists and dictionaries. It
# describes the layers, and gives the name and shape of each array of weights. Here are the first
# few, under Keras's own names (a `kernel` holds a layer's filters):

# %%
description = json.loads((page_folder / "model.json").read_bytes())
for array in description["weightsManifest"][0]["weights"][:4]:
    print(f"{array['name']:36}{array['shape']}")

# %% [markdown]
# `weights.bin` holds those arrays one after another, as `float32` numbers of 4 bytes each, with
# nothing in between. We can read it ourselves and compare it with Keras:

# %%
from_file = np.fromfile(page_folder / "weights.bin", "float32")
from_keras = np.concatenate([array.ravel() for array in model.get_weights()])
print(f"{len(from_file):,} numbers, beginning {from_file[:3]}")
print("The same as in Keras:", np.array_equal(from_file, from_keras))

# %% [markdown]
# The file holds exactly the model's weights.
#
# ### Exercise: how big is the download?
#
# Every visitor has to download `weights.bin`. Write `download_size(shapes)`, which gives its size
# in bytes from the arrays' shapes. For `[[3, 3, 1, 8], [8]]` that is 72 + 8 numbers, so 320 bytes.


# %% tags=["exercise"]
def download_size(shapes):
    # <solution>
    return 4 * sum(math.prod(shape) for shape in shapes)
    # </solution>


check("07.download_size", download_size)
# hint: An array of shape `[3, 3, 1, 8]` holds 3 × 3 × 1 × 8 numbers. `math.prod` multiplies a list.
# hint: Add up `math.prod(shape)` for every shape, and then count 4 bytes a number.

# %% [markdown]
# ## A page short enough to read
#
# Our page has three parts, which we keep in Python strings. The first is **HTML**, which lists
# what is on a page, in tags such as `<button>`. A **canvas** is a rectangle to draw on. An `id` is
# a name by which JavaScript can reach a thing, and the last line loads TensorFlow.js.

# %% tags=["page"]
layout = """<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>My digit reader</title>
<body style="font-family: sans-serif; background: white">
<canvas id="pad" width="280" height="280" style="outline: solid; touch-action: none"></canvas>
<p><button id="clear" disabled>Clear</button> I see: <b id="answer"></b></p>
<script src="tf.min.js"></script>
"""

# %% [markdown]
# The second part lets you draw. JavaScript is closer to Python than it looks:
#
# | JavaScript | Python |
# |---|---|
# | `const size = 280;` | `size = 280` |
# | `{ ... }` | an indented block |
# | `(event) => { ... }` | a function with one argument, `event` |
# | `// a comment` | `# a comment` |
#
# A page spends its life waiting for **events**, such as a click. We hand it a function for each,
# and the browser calls that function when the event happens. A "pointer" is a mouse, a pen or a
# finger.

# %% tags=["page"]
drawing = """
const pen = pad.getContext("2d");
Object.assign(pen, { lineWidth: 20, lineCap: "round", lineJoin: "round", fillStyle: "white" });

clear.onclick = () => {
  pen.fillRect(0, 0, 280, 280);  // paint it all white
  answer.textContent = "";
};
pad.onpointerdown = (event) => {
  pad.setPointerCapture(event.pointerId);  // follow the stroke even past the edge
  pen.beginPath();
  pen.moveTo(event.offsetX, event.offsetY);
};
pad.onpointermove = (event) => {
  if (!pad.hasPointerCapture(event.pointerId)) return;  // the pen is up
  pen.lineTo(event.offsetX, event.offsetY);
  pen.stroke();
};
"""

# %% [markdown]
# The third part is the machine learning. It loads the model (`await` waits for the download).
# Then, each time that the pen lifts, it turns the canvas into what the model was trained on and
# predicts. You know every step from NumPy.

# %% tags=["page"]
predicting = """
const model = await tf.loadLayersModel("./model.json");

pad.onpointerup = () => tf.tidy(() => {                  // tidy frees the memory afterwards
  const grey = tf.browser.fromPixels(pad, 1).toFloat();  // 280 x 280 x 1
  const small = tf.avgPool(grey, 10, 10, "valid");       // the mean of each 10 x 10 block
  const inverted = tf.sub(255, small);                   // light on dark, as in MNIST
  const probabilities = model.predict(inverted.reshape([1, 28, 28, 1]));
  answer.textContent = probabilities.argMax(1).dataSync()[0];
});
clear.disabled = false;
clear.click();
"""

# %% [markdown]
# Join the parts and save them as `index.html`, the file that a browser opens when it is given a
# folder. For safety, a page opened by a double click is not allowed to read the files beside it. It
# must come from a **web server**, a program that hands out files when asked. `show_app` starts one.

# %% tags=["page"]
page = f'{layout}<script type="module">{drawing}{predicting}</script>\n'

# %% tags=["live"]
write_files(page_folder, {"index.html": page})
show_app(page_folder, height=360)

# %% [markdown]
# **Draw a big digit in the middle.** Python plays no part in the answer: your browser runs the
# network. Try changing `lineWidth` above, and run the cells again. You can also edit `index.html`
# in your `page` folder; the lesson never overwrites a file that you have changed.
#
# ### Exercise: what the page does to a picture
#
# A model must get the same kind of input in use as in training. When it does not, nothing crashes;
# the answers are just worse. So we write the page's steps in Python too, where we can test them.
# Write `prepare(canvas)`. It takes a `(280, 280)` array with black ink (0) on white (255), and
# returns the batch that the JavaScript gives to `model.predict`.


# %% tags=["exercise"]
def prepare(canvas):
    blocks = canvas.reshape(28, 10, 28, 10)  # block row, row in it, block column, column in it
    # <solution>
    small = blocks.mean(axis=(1, 3))
    return (255 - small).reshape(1, 28, 28, 1)
    # </solution>


check("07.prepare", prepare)
# hint: There are three steps: average each block, invert, and reshape to a batch of one picture.
# hint: `blocks.mean(axis=(1, 3))` gives 28 × 28 means. Subtract them from 255. Do not divide by
#   255: the model's own first layer does that.

# %% [markdown]
# ## What the short page gets wrong
#
# Now draw a *small* digit in a corner. It probably fails, and lesson 05 told you why: the page
# shrinks the whole canvas, while MNIST's digits are **framed**, that is, scaled to one size and
# centred. Let us measure the damage, on made-up drawings of many sizes and places.

# %%
drawings, truth = make_pictures(300, seed, size=280, widths=(20, 20))
pictures = [Image.fromarray(pixels) for pixels in drawings]
page_saw = 255 - np.stack([picture.reduce(10) for picture in pictures])  # the page's steps
page_said = model.predict(page_saw[..., None], verbose=0).argmax(axis=1)

# %% [markdown]
# We could write the framing again in JavaScript, and again for Android, and again for iOS, and hope
# that all the copies agree. Instead, the bundle's `.tflite` has the framing *inside*, in front of
# the same network. `Classifier` runs that file, so we can give it the same drawings.

# %%
classifier = Classifier(bundle)
readings = [classifier.classify_whole(picture) for picture in pictures]
file_said = np.array([reading.probabilities.argmax() for reading in readings])

# %%
missed = np.flatnonzero(page_said != truth)[:5]
show_images(drawings[missed], truth[missed], title="Drawings that the short page misreads")
show_images(page_saw[missed], page_said[missed], title="What the page saw, and its answers")
file_saw = [readings[position].seen for position in missed]
show_images(file_saw, file_said[missed], title="What the .tflite saw, and its answers")

# %% [markdown]
# In the middle row, the digits sit wherever they were drawn. In the bottom row they look like
# MNIST.

# %%
scores = {"short page": np.mean(page_said == truth), ".tflite": np.mean(file_said == truth)}
show_bars(scores, title="One network, with and without framing", label="drawings read correctly")

# %% [markdown]
# With the same weights, the `.tflite` makes fewer than half as many mistakes. (Made-up drawings are
# tidier than real ones, so trust the gap more than the scores.) The rule is worth keeping: **put as
# much of the preparation as you can inside the exported model.**
#
# ## The app
#
# So the full app runs the `.tflite`, with a second runtime, **LiteRT.js**. This is the LiteRT of
# lesson 06, built as **WebAssembly**, a kind of machine code that browsers run. The app is the
# same three parts as our page, with more care over each, so we let the course write it.

# %% tags=["live"]
app_folder = write_app(bundle, run.output / "app")
show_app(app_folder)

# %% [markdown]
# Draw a small digit in a corner again, and watch **Model's view**. Draw 42, and a doodle. Then
# write a number on paper and hold it up to the **Live camera**, or pick a photo of it. The app has
# two more networks from the course, which lesson 13 explains: one finds the writing, and one reads
# numbers of several digits. A digit that stands alone goes to your model.
#
# What does a visitor have to download?

# %%
sizes = {file: file.stat().st_size / 1e6 for file in app_folder.glob("*.*") if file.is_file()}
parts = {
    "runtime": sum(file.stat().st_size for file in app_folder.glob("runtime/*")) / 1e6,
    "models": sum(sizes.pop(file) for file in app_folder.glob("*.tflite")),
    "page and icons": sum(sizes.values()),
}
show_bars(parts, title="What is in the app's folder", label="megabytes", form="{:.2f}")

# %% [markdown]
# The runtime is far larger than the models. The browser stores all of it on the first visit, and
# after that the app opens even with no network.
#
# ### Exercise: the top three
#
# The model gives only probabilities. The app gets their names from `labels.txt`, whose first line
# names the first output, and so on. Write `top_three(probabilities, labels)`, which returns a list
# of the three likeliest labels, the likeliest first.


# %% tags=["exercise"]
def top_three(probabilities, labels):
    # <solution>
    order = np.argsort(probabilities)[::-1]
    return [labels[i] for i in order[:3]]
    # </solution>


check("07.top_three", top_three)
# hint: `np.argsort(probabilities)` gives the *positions* of the values, from smallest to largest.
# hint: Reverse that with `[::-1]`, and keep three with `[:3]`. Then
#   `[labels[i] for i in positions]` gives their names.

# %% [markdown]
# ## Onto your phone
#
# ### In a minute, over Wi-Fi
#
# If the course runs on your own computer, open a terminal (in JupyterLab: File, New, Terminal) and
# run this. Leave out `--model digits` if you have not trained your own model yet.
#
# ```
# course app --model digits --lan
# ```
#
# **LAN** means your local network. The command prints a QR code: scan it with a phone on the same
# Wi-Fi. Drawing and taking photos work this way. Installing the app and the live camera do not, as
# browsers allow those only over **HTTPS**, the encrypted form of the web.
#
# ### Permanently, on GitHub Pages
#
# The app is a **static site**: plain files, with no program of yours running behind them. Many
# services host those for free, over HTTPS. This cell says where your folder is, or in Colab
# downloads it as a zip to unpack.

# %%
colab.download(app_folder)

# %% [markdown]
# With a free GitHub account:
#
# 1. Create a public **repository**, GitHub's word for a project folder. Call it `digits`.
# 2. Choose to upload files, drag in everything that is *inside* the `app` folder (`runtime` too),
#    and press **Commit changes**.
# 3. Under **Settings**, **Pages**, choose the branch `main` and save.
# 4. After a few minutes, open `https://YOUR-NAME.github.io/digits/` on your phone.
# 5. Choose **Add to Home Screen** in the browser's menu (on an iPhone, under Share).
#
# Open it once from its new icon while you are still online, so that it can store itself. (An iPhone
# needs this.) Now switch on flight mode and open it again. It still reads your handwriting. When
# you have a better model, export and upload again; phones take it the next time that they open the
# app online.
#
# ## What a native app needs
#
# A **native app** is one from an app store, written in Kotlin for Android or Swift for iOS. LiteRT
# exists for both, and needs the same two files, `model.tflite` and `labels.txt`. Its developer also
# needs to know just what goes in and what comes out. The file gives the shapes:

# %%
lite = LiteModel(bundle.tflite)
print("in: ", lite.input_shape)
print("out:", lite.output_shapes)

# %% [markdown]
# What they *mean* is not in the file, so you must pass that on:
#
# | Shape, for one picture | Meaning |
# |---|---|
# | in: a square | the picture in the middle, as grey `float32` from 0 to 255; -1 fills the rest |
# | out: `(10,)` | a probability for each line of `labels.txt`. A sum under 0.5 means "no digit" |
# | out: `(28, 28, 1)` | the framed picture that the network saw |
# | out: `(4,)` | a box around the ink: left, top, right and bottom |
#
# In any language, the heart of the app is then these four lines:

# %%
pixels = fit_in_square(render(SAMPLES[7]), side=lite.input_shape[0])
probabilities, seen, window = lite.run(pixels)
labels = (bundle.folder / "labels.txt").read_text("utf-8").splitlines()
print("I see a", labels[probabilities.argmax()])

# %% [markdown]
# Hand over a few test pictures as well, with the answers that Python gives. If the app disagrees,
# the fault is nearly always in how it prepares the picture.
#
# ## Your turn: put the preparation inside the model
#
# An app will give your model what our short page had: a grey picture of 280 by 280, dark on white,
# with pixels of 0 to 255. It will do no preparation at all. Train a model on the clothes, which are
# 28 by 28 and light on dark. Then make a second model, `for_the_app`, which takes `(280, 280, 1)`,
# does the page's steps, and ends in your trained model. Set `app_file = to_tflite(for_the_app)`.
# The file must **reach 78%** on held-out pictures in the app's form.
#
# Two layers will help. `layers.AveragePooling2D(size)` takes the mean of each block.
# `layers.Rescaling(scale, offset=...)` multiplies, and then adds.

# %% tags=["exercise", "task"]
(x_train, y_train), (x_val, y_val) = clothes.train_and_validation()
# <solution>
trained = keras.Sequential([keras.Input((28, 28, 1)), layers.Rescaling(1 / 255)])
trained.add(layers.Conv2D(16, 5, strides=2, activation="relu"))
trained.add(layers.Flatten())
trained.add(layers.Dense(10, activation="softmax"))
trained.compile(optimizer="adam", loss="sparse_categorical_crossentropy")
trained.fit(x_train, y_train, epochs=6, verbose=0)

for_the_app = keras.Sequential([keras.Input((280, 280, 1))])
for_the_app.add(layers.AveragePooling2D(10))
for_the_app.add(layers.Rescaling(-1, offset=255))
for_the_app.add(trained)
app_file = to_tflite(for_the_app)
# </solution>

check("07.app_file", app_file)
# hint: Make two models. The first is an ordinary one, which you train. The second has the larger
#   `Input`, then the preparation, and then the first model as its last layer.
# hint: The blocks are 10 by 10. Which scale and offset turn `x` into `255 - x`?

# %% [markdown]
# When it passes, run these lines in a new cell. Then, in the app above, open **Use a model of your
# own**, choose the two saved files, draw a T-shirt and fill it in.
#
# ```python
# names = "\n".join(clothes.LABELS)
# folder = write_files(run.output / "clothes", {"model.tflite": app_file, "labels.txt": names})
# colab.download(folder)
# ```
#
# ## Quiz

# %% [markdown] tags=["quiz"]
# **1. A friend draws a digit in your app on GitHub Pages. Where does the network run?**
# - [ ] On GitHub's computers | They only hand out the files.
# - [x] On your friend's phone | The phone downloaded the model, and the drawing never leaves it.
# - [ ] In this notebook | Close it: the app goes on working.

# %% [markdown] tags=["quiz"]
# **2. Over `--lan`, drawing works on your phone but the live camera does not. Why?**
# - [ ] The Wi-Fi is too slow for video | No video is sent. The model runs on the phone.
# - [ ] The phone is too slow for the model | It reads a drawing with the same model.
# - [x] The page is not on HTTPS | Browsers allow the live camera only there.

# %% [markdown] tags=["quiz"]
# **3. Someone sorts the lines of `labels.txt` into another order. What happens?**
# - [x] The app confidently shows wrong names | Only its position ties a name to an output.
# - [ ] The app refuses to start | It can notice a wrong number of lines, but not a wrong order.
# - [ ] Nothing, as the model knows its labels | The model gives only numbers.

# %% [markdown]
# ## Recap
#
# - On-device prediction sends the model to the user, with a runtime to run it.
# - A TensorFlow.js model is a JSON list of layers and a file of numbers.
# - Input must be prepared in use as it was in training, best of all inside the model.
# - The app is a static folder. Any HTTPS host makes it installable, and it then works offline.
# - A native app needs the `.tflite`, the labels, and the meaning of each input and output.
#
# ## Next
#
# You have now met most of the ways in which a model goes wrong. Find and repair them alone, in
# [project B](project_B_clinic.ipynb).
#
# After that: the app runs any image classifier, and digits are only the start. In [lesson
# 08](08_transfer.ipynb) you teach a network to tell cats from dogs.

# %% tags=["results"]
from course_utils.runtime import record

record(
    same_weights=np.array_equal(from_file, from_keras),
    page_accuracy=scores["short page"],
    tflite_accuracy=scores[".tflite"],
    megabytes=parts,
    output_shapes=lite.output_shapes,
    summary="Wrote the folders page and app.",
)
