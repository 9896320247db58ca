# %% [markdown]
# # Project A · Clothes: from arrays to a score that you can report
#
# A second-hand shop wants to sort pictures of clothes into ten kinds. It gives you 9,000 labelled
# pictures to work with, and 2,000 more for a final test. It wants a model, and an honest answer to
# the question "how good is it?"
#
# **You will** do the whole job of lessons 01 to 04 alone. There is no recipe, only five milestones,
# each with a check. Add as many cells of your own as you like. A check starts only when every `...`
# in its cell is filled in. Open a hint only after you have tried.
#
# **Time:** about two hours.
#
# | Milestone | Done when |
# |---|---|
# | 1. Split | you have a training set and a validation set, with no leak |
# | 2. Baseline | a network with no convolution reaches 78% |
# | 3. Pass mark | your model reaches **85%** |
# | 4. Stretch mark (optional) | your model reaches **89%** |
# | 5. Report | you give the test score with its interval, and the weakest class |
#
# The checks score your models on 1,000 pictures of their own, which are in neither of your sets.
# Your models must take pixels from 0 to 255, in the shape `(28, 28, 1)`.

# %% tags=["parameters"]
profile = None  # "quick" does a little of everything, for tests
seed = 0  # another number gives other random choices
data_dir = None  # a folder to search before any download
output_dir = None  # where results go; None is your course folder

# %%
from course_utils.runtime import start

run = start(profile, seed, data_dir, output_dir)

# %% tags=["imports"]
import keras
import numpy as np
from keras import layers
from scipy.stats import binomtest

from course_utils.data import clothes
from course_utils.exercises import check
from course_utils.plots.images import show_images
from course_utils.plots.training import show_confusion, show_curves

(images, labels), (test_images, test_labels) = clothes.load_data()

# %% [markdown]
# ## The data
#
# The pictures are from Fashion-MNIST, by Zalando Research. A label is a position in
# `clothes.LABELS`.

# %%
one_of_each = [images[labels == label][0] for label in range(10)]
show_images(one_of_each, clothes.LABELS, title="One picture of each class")

# %% [markdown]
# Before you go on, ask what you would ask of any new data. What are its shape, type and range? Are
# the classes balanced? Which classes would *you* mix up? Write your guess down: milestone 5 will
# test it.
#
# ## Milestone 1: split
#
# The 9,000 pictures are in `images` and `labels`, and the final test is in `test_images` and
# `test_labels`. Divide the 9,000 into a training set and a validation set, in the shape that a CNN
# takes. Keep between 10% and 30% for validation. Leave the test set alone until the end.

# %% tags=["exercise"]
# <solution>
order = np.random.default_rng(0).permutation(len(images))
train_rows, val_rows = order[:8000], order[8000:]
x_train, y_train = images[train_rows, ..., None], labels[train_rows]
x_val, y_val = images[val_rows, ..., None], labels[val_rows]
# </solution>

check("A.split", x_train, y_train, x_val, y_val)
# hint: Lesson 01 has both steps: splitting by positions, and adding the channel axis.
# hint: Shuffle the positions once, and use the same positions for the images and for the labels.

# %% [markdown]
# ## Milestone 2: a baseline
#
# Start simple, so that you know what a better model has to beat. Train a network with no
# convolution to **78%**.

# %% tags=["exercise", "task"]
# <solution>
baseline = keras.Sequential([keras.Input((28, 28, 1)), layers.Rescaling(1 / 255), layers.Flatten()])
baseline.add(layers.Dense(10, activation="softmax"))
baseline.compile(optimizer="adam", loss="sparse_categorical_crossentropy", metrics=["accuracy"])
history = baseline.fit(x_train, y_train, epochs=8, validation_data=(x_val, y_val), verbose=0)
show_curves(history, title="The baseline")
# </solution>

check("A.baseline", baseline)
# hint: The first network of lesson 02 is enough.
# hint: If its curves are still improving at the last epoch, give it more.

# %% [markdown]
# ## Milestone 3: the pass mark
#
# Train a model that reaches **85%**. Change one thing at a time, and judge each change on your
# validation set. Keep a log of your trials here (in a notebook, double-click this text to edit it):
#
# | Trial | What I changed | Training accuracy | Validation accuracy | Keep it? |
# |---|---|---|---|---|
# | 1 | the baseline | | | |
# | 2 | | | | |
# | 3 | | | | |
#
# On 1,000 validation pictures the margin is about two points, so do not chase smaller differences.

# %% tags=["exercise", "task"]
# <solution>
model = keras.Sequential([keras.Input((28, 28, 1)), layers.Rescaling(1 / 255)])
model.add(layers.Conv2D(32, 3, activation="relu"))
model.add(layers.MaxPooling2D())
model.add(layers.Flatten())
model.add(layers.Dropout(0.3))
model.add(layers.Dense(64, activation="relu"))
model.add(layers.Dense(10, activation="softmax"))
model.compile(optimizer="adam", loss="sparse_categorical_crossentropy", metrics=["accuracy"])
stop = keras.callbacks.EarlyStopping("val_accuracy", patience=4, restore_best_weights=True)
history = model.fit(
    x_train, y_train, epochs=12, validation_data=(x_val, y_val), callbacks=[stop], verbose=0
)
show_curves(history, title="A CNN")
# </solution>

check("A.pass_mark", model)
# hint: Draw the curves of every trial. Are both accuracies low, or have they moved apart? Lesson 03
#   says what to do in each case.
# hint: One convolution with 32 filters, a hidden dense layer, some dropout and about 12 epochs will
#   do it.

# %% [markdown]
# ## Milestone 4 (optional): the stretch mark
#
# Reach **89%**. Every point is harder than the last, so expect several trials. Training should
# still take no more than a minute or two.

# %% tags=["exercise", "task"]
# <solution>
best = keras.Sequential([keras.Input((28, 28, 1)), layers.Rescaling(1 / 255)])
for filters in (32, 64):
    best.add(layers.Conv2D(filters, 3, padding="same", activation="relu"))
    best.add(layers.MaxPooling2D())
best.add(layers.Flatten())
best.add(layers.Dropout(0.4))
best.add(layers.Dense(128, activation="relu"))
best.add(layers.Dense(10, activation="softmax"))
for rate, epochs in ((0.002, 12), (0.0002, 3)):
    best.compile(
        keras.optimizers.Adam(rate), "sparse_categorical_crossentropy", metrics=["accuracy"]
    )
    best.fit(x_train, y_train, batch_size=64, epochs=epochs, verbose=0)
print("validation loss and accuracy:", best.evaluate(x_val, y_val, verbose=0))
# </solution>

check("A.stretch_mark", best)
# hint: A second convolution helps. A larger network also overfits sooner, so it needs more dropout.
# hint: When the validation accuracy only goes up and down, the steps are too large to settle.
#   Compile again with a learning rate ten times smaller, and train for a few more epochs.

# %% [markdown]
# ## Milestone 5: report
#
# Choose your final model, by its validation score. Only then open the test set, once. Give three
# things:
#
# - `final`: the model that you chose, which must reach the pass mark
# - `interval`: the low and high ends of the 95% confidence interval for its test accuracy, as a
#   pair of fractions
# - `weakest`: the class with the lowest recall on the test set

# %% tags=["exercise", "task"]
# <solution>
final = model  # or `best`, if you made it and its validation score is higher
answers = final.predict(test_images[..., None], verbose=0).argmax(axis=1)
confusion = np.zeros((10, 10), int)
for label, answer in zip(test_labels, answers, strict=True):
    confusion[label, answer] += 1
show_confusion(confusion, clothes.LABELS, title="The test set")
interval = binomtest(confusion.trace(), confusion.sum()).proportion_ci(method="wilson")
weakest = np.argmin(confusion.diagonal() / confusion.sum(axis=1))
# </solution>

check("A.report", final, interval, weakest)
# hint: Lesson 04 does each of these steps. The test images need a channel axis too.
# hint: Recall reads along a row of the confusion matrix: the diagonal, divided by the row's total.

# %% [markdown]
# Last, write to the shop. Use four sentences, with no technical words that you do not explain:
#
# 1. How often is the model right, give or take how much?
# 2. Which kind of clothing does it miss most, and what does it call it instead? Was your guess
#   right?
# 3. How much better is it than the baseline?
# 4. On what kind of picture would you *not* trust that score?
#
# *Your report:*
#
# ## Next
#
# Question 4 is the subject of [05 · Why can't it read my handwriting?](05_handwriting.ipynb)

# %% tags=["results"]
from course_utils.runtime import record

record(
    sizes=[len(images), len(test_images), len(x_val)],
    margin=(interval[1] - interval[0]) / 2,
    weakest=clothes.LABELS[weakest],
)
