# %% [markdown]
# # 12 · Without the helpers: can you do it in an empty notebook?
#
# Until now, the course has read your files, drawn your plots and saved your models. At work or in
# a competition you will have a folder of photos and an empty notebook. This lesson goes the whole
# way with only the standard libraries.
#
# **You will** load a folder, train with and without augmentation, keep the best epoch, try a
# pretrained backbone, save a model, and ask it about one file.
#
# **Time:** about 75 minutes. You need lessons 01 to 05, and 08.

# %% tags=["parameters"]
profile = None  # "quick" does a little of everything, for tests
seed = 0  # another number gives other random choices
data_dir = None  # a folder to search before any download
output_dir = None  # where results go; None is your course folder

# %%
import os
import shutil

from course_utils.data import hand_signs
from course_utils.runtime import start

run = start(profile, seed, data_dir, output_dir)
left_out = run.pick(full=None, quick=shutil.ignore_patterns("IMG_[45]*"))
folder = shutil.copytree(hand_signs.FOLDER, run.scratch / "hand_signs", ignore=left_out)
run.output.mkdir(parents=True, exist_ok=True)
os.chdir(run.output)  # so that what this lesson saves goes into your course folder

# %% tags=["imports"]
from course_utils.data import clothes_files
from course_utils.exercises import check

clothes_folder = clothes_files.as_folders()  # for your task at the end

# %% [markdown]
# That was the last of the helpers, apart from `check` in the exercises. Every other cell needs
# only `folder`, the path of some photos with a subfolder for each class. Ours show a hand signing
# 0 to 9. To use this lesson elsewhere, install the libraries:
#
# ```sh
# pip install tensorflow "keras<3.16" keras-hub huggingface-hub safetensors tensorboard matplotlib
# ```
#
# Then write `folder = "my_photos"` in an empty notebook, and paste the cells from here on.

# %% tags=["imports"]
import json
import tempfile
import time
from pathlib import Path

import keras
import matplotlib.pyplot as plt
import numpy as np
import tensorflow as tf
from keras import layers

# %% [markdown]
# ## From a folder to batches
#
# `image_dataset_from_directory` finds the photos, labels each by its folder, resizes them and makes
# a tf.data pipeline. It also sets aside the share that `validation_split` gives. A usual share is
# 0.3. We set aside 0.7, which leaves about 600 photos for training: as many as you might take
# yourself. For your own folder, change it to 0.3.

# %%
training, set_aside = keras.utils.image_dataset_from_directory(
    folder, image_size=(48, 48), batch_size=32, validation_split=0.7, subset="both", seed=1
)
class_names = training.class_names
print(class_names)

# %% [markdown]
# Label 0 means the first of these names, and so on. Keras makes no test set, so we cut the photos
# that it set aside in two. `take` keeps the first half of the batches, and `skip` keeps the rest.
# That takes two batches or more, so for a folder of under 200 photos, use `batch_size=8`. `cache`
# keeps them in memory, so that the files are read only once.

# %%
half = len(set_aside) // 2
validation, test = set_aside.take(half).cache(), set_aside.skip(half)

# %% [markdown]
# Always look at a batch before you train.


# %%
def show_row(images, captions, title):
    figure, axes = plt.subplots(1, len(images), figsize=(6, 1.3), layout="constrained")
    figure.suptitle(title)
    for axis, image, caption in zip(axes, images, captions, strict=True):
        axis.imshow(np.asarray(image).astype("uint8"))
        axis.set_title(caption, fontsize=10)
        axis.axis("off")
    plt.show()


# %%
images, labels = next(iter(training))
print(images.shape, "with pixels from", np.min(images).round(), "to", np.max(images).round())
show_row(images[:8], [class_names[label] for label in labels[:8]], "Training photos")

# %% [markdown]
# The pixels are still on the scale of 0 to 255, so the model must scale them itself.
#
# ## Three traps
#
# **The training data is shuffled again on every pass.** Read its first labels twice:

# %%
passes = [next(iter(training))[1].numpy()[:12] for _ in range(2)]
print(*passes, sep="\n")

# %% [markdown]
# The two passes differ. So never use `take` and `skip` on `training`: the same photos would land on
# both sides. And never compare `model.predict(training)` with labels from another pass. With
# `subset="both"`, the part that is set aside keeps its order, so our cut was safe.
#
# **Every subfolder becomes a class.** Here is an untidy folder, as unzipping often leaves one.

# %%
untidy = Path(tempfile.mkdtemp())
for name in ["2", "10", "__MACOSX"]:
    (untidy / name).mkdir()
keras.utils.save_img(untidy / "2" / "good.jpg", images[0])
(untidy / "10" / "broken.jpg").write_text("not a photo")

trial = keras.utils.image_dataset_from_directory(untidy)
print(trial.class_names)

# %% [markdown]
# The empty `__MACOSX` is now a class, as folders named `train` and `test` would be. The names are
# sorted as text, so `"10"` comes before `"2"`. Always print `class_names`, and never type that list
# by hand.
#
# **Files are not opened until they are needed.** Keras counted the broken file as a photo. It fails
# only when its turn comes, which may be in the middle of training.

# %%
try:
    list(trial)
except tf.errors.InvalidArgumentError:
    print("Reading stopped: one file is not an image.")

# %% [markdown]
# Keras also ignores an iPhone's `.heic` files without a word, so compare its count with your own.
#
# ### Exercise: find the broken files
#
# `tf.io.decode_image(file.read_bytes())` opens a file as Keras will, and raises the error above if
# it cannot. Given a list of paths, return a list of those that fail.


# %% tags=["exercise"]
def broken_files(files):
    # <solution>
    broken = []
    for file in files:
        try:
            tf.io.decode_image(file.read_bytes())
        except tf.errors.InvalidArgumentError:
            broken.append(file)
    return broken
    # </solution>


check("12.broken_files", broken_files)
# hint: Start with an empty list, and loop over the files. Put `try` inside the loop.
# hint: Append the file under `except tf.errors.InvalidArgumentError:`, and return after the loop.

# %% [markdown]
# ## A network that gives logits
#
# This CNN has no softmax at the end. It gives **logits**: the raw scores that go *into* softmax,
# which can be any numbers. You will see this in much code online. The loss then applies softmax
# itself, and `from_logits=True` tells it to. Forget that, and you get no error, only a model that
# learns badly. (The `*` below puts a list's layers in one by one.)


# %%
def make_cnn(augmentation):
    model = keras.Sequential([keras.Input((48, 48, 3)), *augmentation])
    model.add(layers.Rescaling(1 / 127.5, offset=-1))
    for filters in (16, 32, 64):
        model.add(layers.Conv2D(filters, 3, activation="relu"))
        model.add(layers.MaxPooling2D())
    model.add(layers.Flatten())
    model.add(layers.Dense(len(class_names)))  # no activation: logits
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile(keras.optimizers.Adam(0.002), loss, metrics=["accuracy"])
    return model


# %% [markdown]
# ## Keep the best epoch, and keep a record
#
# A **callback** is something that `fit` calls as it goes. Two are useful in almost every project.
# `ModelCheckpoint` saves the model whenever the validation loss is the lowest so far, so a bad last
# epoch or a crash loses little. `TensorBoard` writes each epoch's numbers to a log. We give them a
# folder named after the time, so that we never overwrite an earlier experiment.

# %%
results = Path(time.strftime("experiment-%Y%m%d-%H%M%S"))
results.mkdir()


def train(model, name):
    callbacks = [
        keras.callbacks.ModelCheckpoint(results / f"{name}.keras", save_best_only=True),
        keras.callbacks.TensorBoard(results / "logs" / name),
    ]
    return model.fit(
        training, validation_data=validation, epochs=30, callbacks=callbacks, verbose=0
    )


# %%
plain = train(make_cnn([]), "plain").history
print(f"training {plain['accuracy'][-1]:.1%}, validation {plain['val_accuracy'][-1]:.1%}")

# %% [markdown]
# It knows its training photos almost perfectly, and does clearly worse on others. That is
# overfitting.
#
# ## Augmentation layers
#
# Lesson 05's fix was augmentation: change each photo a little, differently every time. These layers
# act only during training, so we pass `training=True` to see them work.

# %%
augmentation = [layers.RandomRotation(0.04), layers.RandomTranslation(0.1, 0.1)]
copies = np.repeat(images[:1], 8, axis=0)
changed = keras.Sequential(augmentation)(copies, training=True)
show_row(changed, [""] * 8, "One photo, turned and shifted at random")

# %% [markdown]
# A rotation of 0.04 means up to 4% of a full turn, or 14 degrees. Each copy still shows the same
# sign. Most tutorials also add `RandomFlip`:

# %%
flipped = layers.RandomFlip("horizontal")(copies, training=True)
show_row(flipped, [""] * 8, "The same photo, mirrored half of the time")

# %% [markdown]
# A mirrored right hand is a left hand. Ask two questions of every change.
# Is the label still right? Could such a photo really arrive?
#
# | Photos | `RandomFlip("horizontal")` | `RandomFlip("vertical")` |
# |---|---|---|
# | cats, flowers, cars | yes | no: they are seldom upside down |
# | cells, satellite images | yes | yes |
# | digits, letters, arrows | **wrong**: b becomes d | **wrong**: b becomes p |
# | our hand signs | only if people may use the other hand | no |
#
# Take care: `RandomFlip()` with no argument flips both ways. We leave it out, and train the same
# network again with the other two layers.

# %%
augmented = train(make_cnn(augmentation), "augmented").history

# %%
figure, axes = plt.subplots(1, 2, figsize=(6, 2.8), sharey=True, layout="constrained")
for axis, history, title in zip(axes, [plain, augmented], ["Plain", "Augmented"], strict=True):
    axis.plot(range(1, 31), history["accuracy"], label="training")
    axis.plot(range(1, 31), history["val_accuracy"], "--", label="validation")
    axis.set(title=title, xlabel="epoch", ylabel="accuracy")
    axis.legend()
plt.show()

# %% [markdown]
# With augmentation, the gap between the curves closes. Training accuracy may even be the lower one,
# as only the training photos are made harder. Now compare the two checkpoints.

# %%
scores = {}
for name in ["plain", "augmented"]:
    best = keras.saving.load_model(results / f"{name}.keras")
    loss, scores[name] = best.evaluate(validation, verbose=0)
    print(f"{name}: {scores[name]:.1%}")

# %% [markdown]
# Two layers removed more than a third of the mistakes, with no new photos.
#
# **TensorBoard** is a web page that draws the logs. It lays all your runs over each other, and
# updates while they train. Run these two lines in a new cell, then choose *Scalars* and look for
# `epoch_accuracy`:
#
# ```text
# %load_ext tensorboard
# %tensorboard --logdir {results}/logs
# ```
#
# ## A pretrained backbone, with its own preprocessing
#
# A backbone expects its pixels prepared exactly as they were when it was trained. That is its
# **preprocessing**, and it differs from model to model. In lesson 08 a helper added it for you.
# With keras-hub you load it from the same address as the weights, as an `ImageConverter` layer.

# %%
import keras_hub

preset = "hf://timm/resnet18.a1_in1k"
backbone = keras_hub.models.Backbone.from_preset(preset)
backbone.trainable = False
preprocessing = keras_hub.layers.ImageConverter.from_preset(preset)
preprocessing.image_size = (96, 96)  # its usual 224 would take five times as long
print("multiply by", np.round(preprocessing.scale, 4), "and add", np.round(preprocessing.offset, 2))

# %% [markdown]
# So it wants red, green and blue each scaled to about -2 to 2. As in lesson 08, we compute the
# frozen features once, here with `cache`, and train a head on them. `map` applies a function to
# every batch, and `lambda` writes a short function with no name.


# %%
def features(data, prepare):
    return data.map(lambda images, labels: (backbone(prepare(images)), labels)).cache()


def trained_head(data):
    head = keras.Sequential([layers.Flatten(), layers.Dense(len(class_names))])
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    head.compile("adam", loss, metrics=["accuracy"])
    head.fit(data, epochs=10, verbose=0)
    return head


# %%
head = trained_head(features(training, preprocessing))
loss, scores["backbone"] = head.evaluate(features(validation, preprocessing), verbose=0)
print(f"With its preprocessing: {scores['backbone']:.1%}")

# %% [markdown]
# Now forget the preprocessing, and only resize. There are two ways to make this mistake: forget it
# when you *use* the model, or forget it from the start.

# %%
only_resize = layers.Resizing(96, 96)
unprepared = features(validation, only_resize)
loss, scores["preprocessing forgotten in use"] = head.evaluate(unprepared, verbose=0)

careless_head = trained_head(features(training, only_resize))
loss, scores["preprocessing always forgotten"] = careless_head.evaluate(unprepared, verbose=0)

# %%
figure, axis = plt.subplots(figsize=(6, 2.6), layout="constrained")
axis.bar_label(axis.barh(list(scores), list(scores.values())), fmt="{:.1%}", padding=3)
axis.set(title="Five ways to read hand signs", xlabel="validation accuracy", xlim=(0, 1.19))
axis.invert_yaxis()
plt.show()

# %% [markdown]
# The last two bars are these mistakes, and neither gave an error message. Forgetting in use ruins
# the model. Forgetting from the start is harder to notice: the model learns, but makes many more
# mistakes than it should. To be safe, make the preprocessing a layer of the model that you save.
# The models in `keras.applications` have the same trap, and each family has its own
# `preprocess_input` function.

# %%
whole = keras.Sequential([keras.Input((48, 48, 3)), preprocessing, backbone, head])
whole.compile(loss=head.loss, metrics=["accuracy"])
whole.save(results / "backbone.keras")

# %% [markdown]
# ## Test once, and save
#
# The augmented CNN beats the frozen backbone here. The backbone got only 48-pixel photos, and does
# much better with larger ones, as in lesson 10. On everyday photos it will probably win. We choose
# by validation score, and only now use the test set.

# %%
winner = max(["plain", "augmented", "backbone"], key=scores.get)
model = keras.saving.load_model(results / f"{winner}.keras")
loss, test_accuracy = model.evaluate(test, verbose=0)
print(f"Test accuracy of the {winner} model: {test_accuracy:.1%}")

# %% [markdown]
# That is over 90%. It may be optimistic: Keras split the photos at random, so the same people's
# hands are in every split. To know how it does on strangers, keep a folder of other people's hands
# for the test.
#
# A checkpoint is a whole saved model, just as `save` writes. But a model knows its classes only by
# number, so save their names beside it.

# %%
(results / "class_names.json").write_text(json.dumps(class_names))
print(sorted(file.name for file in results.iterdir()))

# %% [markdown]
# ## One file, one answer
#
# This is all that another program needs: the two saved files and a photo. `load_img` opens the
# photo. Its own `target_size` would resize by another method than training did, so we use the same
# function as the data set, `tf.image.resize`. A model takes batches, so `[None]` makes a batch of
# one.

# %%
model = keras.saving.load_model(results / f"{winner}.keras")
names = json.loads((results / "class_names.json").read_text())

file = Path(set_aside.file_paths[-1])  # a test photo; try one of your own
pixels = keras.utils.img_to_array(keras.utils.load_img(file))
logits = model.predict(tf.image.resize(pixels, (48, 48))[None], verbose=0)[0]
print(logits.round(1))

# %% [markdown]
# These are logits, and some are below zero. The largest gives the answer, and softmax turns them
# into probabilities.

# %%
probabilities = tf.nn.softmax(logits).numpy()
answer = names[probabilities.argmax()]
print(f"The model says {answer} ({probabilities.max():.1%}). The folder says {file.parent.name}.")

# %% [markdown]
# One warning for photos from a phone: it often stores them sideways, with a note on how to turn
# them, and Keras ignores that note. `PIL.ImageOps.exif_transpose` applies it.
#
# ### Exercise: the best three
#
# Given one photo's logits, as a NumPy array, and the class names, return the three likeliest
# classes as a list of `(name, probability)` pairs, the likeliest first.


# %% tags=["exercise"]
def best_three(logits, names):
    # <solution>
    probabilities = tf.nn.softmax(logits).numpy()
    return [(names[i], probabilities[i]) for i in probabilities.argsort()[::-1][:3]]
    # </solution>


check("12.best_three", best_three)
# hint: Apply softmax to all the logits first, and then choose three.
# hint: `argsort()` gives the positions from the smallest to the largest, and `[::-1]` reverses
#   them. It needs a NumPy array, so use `tf.nn.softmax(logits).numpy()`.

# %% [markdown]
# ## Your turn: from a folder to a saved model
#
# `clothes_folder` holds 4,000 grey pictures of clothes, 28 by 28, in a subfolder for each class.
# Load it, train a network that takes pixels of 0 to 255, and save it as `clothes_file`. Set
# `clothes_names` to the class names, in the order of the network's outputs.
#
# The check opens your file, as another program would, and scores it on 1,000 pictures that are not
# in the folder. **The pass mark is 82%.** Try to write it without looking back.

# %% tags=["exercise", "task"]
clothes_file = Path(tempfile.mkdtemp()) / "clothes.keras"

# <solution>
to_learn, to_check = keras.utils.image_dataset_from_directory(
    clothes_folder,
    color_mode="grayscale",
    image_size=(28, 28),
    validation_split=0.1,
    subset="both",
    seed=1,
)
clothes_names = to_learn.class_names

clothes_model = keras.Sequential([keras.Input((28, 28, 1)), layers.Rescaling(1 / 255)])
clothes_model.add(layers.Conv2D(32, 3, activation="relu"))
clothes_model.add(layers.MaxPooling2D())
clothes_model.add(layers.Flatten())
clothes_model.add(layers.Dense(len(clothes_names)))
loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
clothes_model.compile(keras.optimizers.Adam(0.003), loss, metrics=["accuracy"])

keep_best = keras.callbacks.ModelCheckpoint(clothes_file, save_best_only=True)
clothes_model.fit(to_learn, validation_data=to_check, epochs=6, callbacks=[keep_best], verbose=2)
# </solution>

check("12.from_folder", clothes_file, clothes_names)
# hint: Give `image_dataset_from_directory` the arguments `color_mode="grayscale"` and
#   `image_size=(28, 28)`. Otherwise it makes colour pictures of 256 by 256. Set aside 0.1, and not
#   0.7.
# hint: `Rescaling`, one convolution with 32 filters, pooling, `Flatten` and a dense layer are
#   enough. Train for about six epochs with `Adam(0.003)`, or twelve with plain `"adam"`.
# hint: Save with `ModelCheckpoint(clothes_file, ...)`, or with `.save(clothes_file)` after `fit`.
#   Take the names from the data set's `class_names`.

# %% [markdown]
# ## Quiz

# %% [markdown] tags=["quiz"]
# **1. Your folder holds `train` and `test`, each with `cats` and `dogs` inside. You give Keras the
# top folder. What does the model learn?**
# - [ ] Cats against dogs | Only the first level of subfolders gives the labels.
# - [x] "train" against "test" | Those are the subfolders. Printing `class_names` would show it.
# - [ ] Nothing: Keras reports an error | It finds photos in both subfolders, and carries on.

# %% [markdown] tags=["quiz"]
# **2. A model's output for one photo is `[-1.2, 4.0, 0.3]`. What is that?**
# - [ ] A fault, as probabilities cannot be negative | These are not probabilities yet.
# - [ ] A 4% chance of the second class | Softmax would give that class about 97%.
# - [x] Logits | The second class wins, and softmax gives the probabilities.

# %% [markdown] tags=["quiz"]
# **3. For which job is `RandomFlip("horizontal")` wrong?**
# - [x] Road signs for "turn left" and "turn right" | The flip changes the sign, but not its label.
# - [ ] Healthy and sick leaves | A mirrored sick leaf is still sick.
# - [ ] Cats and dogs | A mirrored cat is still a cat.

# %% [markdown]
# ## Recap
#
# - `image_dataset_from_directory` trusts your folder. Print `class_names`, and look at a batch.
# - A last layer with no activation gives logits, and needs `from_logits=True`.
# - Augment only in ways that keep the label right.
# - `ModelCheckpoint` keeps the best epoch, and TensorBoard compares runs.
# - Prepare pixels in use exactly as in training, and save the class names with the model.
#
# ## Next
#
# You no longer need this course's helpers. Where to go from here:
#
# - **Build something.** Photograph a problem that you care about, and paste this lesson into an
#   empty notebook. Study the model's worst mistakes, and collect more photos like them.
# - **Ask more of a picture.** *Object detection* says where things are, and *segmentation* labels
#   every pixel. [Lesson 13](13_whole_numbers.ipynb) builds a small detector, and the
#   [Keras examples](https://keras.io/examples/vision/) have larger ones.
# - **Go deeper.** [Dive into Deep Learning](https://d2l.ai) is a free book with the mathematics.

# %% tags=["results"]
from course_utils.runtime import record

record(
    trained_on=len(training.file_paths),
    passes=[labels.tolist() for labels in passes],
    untidy_classes=trial.class_names,
    plain=plain,
    augmented=augmented,
    scores=scores,
    test_accuracy=test_accuracy,
    lowest_logit=logits.min(),
    summary=f"{test_accuracy:.1%} of the test photos right; the model is in {results}",
)
