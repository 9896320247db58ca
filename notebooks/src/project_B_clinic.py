# %% [markdown]
# # Project B · The clinic: seven broken runs
#
# Most faults in machine learning give no error message. The code runs, and the numbers are bad, or
# worse, too good. Here are seven runs, each with one fault that people really make. You are the
# doctor.
#
# **You will** read each run's symptoms, name its fault, and repair it. You need lessons 01 to 07.
#
# **Time:** about two hours.
#
# Each case has a different one of these faults. Give its name just as it is written here.
#
# | Name | The fault |
# |---|---|
# | `"pixel range"` | the network gets pixels that are scaled twice, or not at all |
# | `"loss"` | the loss does not suit the form of the labels |
# | `"learning rate"` | the steps are far too large or too small |
# | `"output layer"` | the last layer has the wrong size or activation |
# | `"leak"` | what the model is scored on has also reached its training |
# | `"sorted data"` | the sets hold different classes |
# | `"shuffled predictions"` | answers are compared with the wrong labels |
# | `"preparation"` | pictures are prepared in one way for training, and in another way in use |
#
# There are eight names, so one is not used. Work as a doctor does: make a guess from the symptoms,
# and test it in a new cell *before* you change anything. Print shapes and ranges, count labels, and
# look at pictures.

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
import tensorflow as tf
from keras import layers
from PIL import Image

from course_utils.data import clothes
from course_utils.exercises import check
from course_utils.plots.images import show_images
from course_utils.plots.training import show_curves

(images, labels), (val_images, val_labels) = clothes.train_and_validation()
validation = (val_images, val_labels)
images, labels = images[:4000], labels[:4000]
loaded = np.argsort(labels)  # for case 4: the order in which folders would be read
all_images, all_labels = images[loaded], labels[loaded]


def network():
    model = keras.Sequential([keras.Input((28, 28, 1)), layers.Rescaling(1 / 255)])
    model.add(layers.Flatten())
    model.add(layers.Dense(64, activation="relu"))
    model.add(layers.Dense(10, activation="softmax"))
    return model


# %% [markdown]
# ## A healthy patient
#
# Every case uses the same 4,000 pictures of clothes, and the same `network()`, which is in the cell
# above. That network has no fault. Here is a healthy run, to compare the others with.

# %%
healthy = network()
healthy.compile(optimizer="adam", loss="sparse_categorical_crossentropy", metrics=["accuracy"])
well = healthy.fit(images, labels, epochs=6, validation_data=validation, verbose=0)
show_curves(well, title="Healthy")

# %% [markdown]
# The loss falls quickly to well below 1, and both accuracies end near 80% or above. Remember two
# more numbers: with ten classes, guessing gives an accuracy of 10% and a loss of 2.3.
#
# Start each repair from a new `network()`, because a model keeps the weights that a bad run gave
# it. It must take pixels from 0 to 255, as this one does. A check starts only when you have filled
# in both the fault and the repair.

# %% [markdown]
# ## Case 1: it learns nothing
#
# "I wanted it to finish sooner."

# %%
patient = network()
patient.compile(keras.optimizers.Adam(0.5), "sparse_categorical_crossentropy", metrics=["accuracy"])
first = patient.fit(images, labels, epochs=6, validation_data=validation, verbose=0)
show_curves(first, title="Case 1")

# %% [markdown]
# The training loss starts far *above* that of guessing, and the accuracy stays under 30%.
#
# Name the fault, and train a repaired `model_1` that reaches 72%.

# %% tags=["exercise", "task"]
# <solution>
fault = "learning rate"
model_1 = network()
model_1.compile(optimizer="adam", loss="sparse_categorical_crossentropy", metrics=["accuracy"])
model_1.fit(images, labels, epochs=6, verbose=0)
# </solution>

check("B.case_1", fault, model_1)
# hint: A new network starts with a loss of about 2.3. What could make the first steps raise it?
# hint: Compare the two `compile` lines. Adam's default learning rate is 0.001.

# %% [markdown]
# ## Case 2: it learns very slowly
#
# "I followed two tutorials, to be safe."

# %%
x_train, x_val = images / 255, val_images / 255
patient = network()
patient.compile(optimizer="adam", loss="sparse_categorical_crossentropy", metrics=["accuracy"])
second = patient.fit(x_train, labels, epochs=6, validation_data=(x_val, val_labels), verbose=0)
show_curves(second, title="Case 2")

# %% [markdown]
# The curves have a healthy shape, but read the numbers on the axes. The loss falls only slowly from
# 2.3, and after six epochs it is still above 1. More epochs would hide this fault, and not repair
# it.
#
# Name the fault, and train a repaired `model_2` that reaches 72%.

# %% tags=["exercise", "task"]
# <solution>
fault = "pixel range"
model_2 = network()
model_2.compile(optimizer="adam", loss="sparse_categorical_crossentropy", metrics=["accuracy"])
model_2.fit(images, labels, epochs=6, verbose=0)
# </solution>

check("B.case_2", fault, model_2)
# hint: What does the first dense layer really get? Try `patient.layers[0](x_train).numpy().max()`.
# hint: The network already begins with `Rescaling(1 / 255)`.

# %% [markdown]
# ## Case 3: an error about shapes
#
# "It worked yesterday. Since then I have only tidied up the labels." This run stops with an error,
# which we catch so that the notebook can go on.

# %%
targets = keras.utils.to_categorical(labels)
patient = network()
patient.compile(optimizer="adam", loss="sparse_categorical_crossentropy", metrics=["accuracy"])
try:
    patient.fit(images, targets, epochs=6, verbose=0)
except ValueError as error:
    complaint = str(error)
    print(complaint)

# %% [markdown]
# In Keras's messages, `target` means the labels, and `output` is what the model gives. The rank is
# the number of axes, so this loss wants labels with one axis fewer than the output.
#
# Name the fault, and train a repaired `model_3` that reaches 72%. There are two ways to repair it,
# and either will do.

# %% tags=["exercise", "task"]
# <solution>
fault = "loss"
model_3 = network()
model_3.compile(optimizer="adam", loss="categorical_crossentropy", metrics=["accuracy"])
model_3.fit(images, keras.utils.to_categorical(labels), epochs=6, verbose=0)
# </solution>

check("B.case_3", fault, model_3)
# hint: Print `labels[:3]` and `targets[:3]`. Lesson 01 has a name for each form.
# hint: A loss that begins with `sparse_` wants whole numbers. The one without it wants one-hot
#   rows.

# %% [markdown]
# ## Case 4: good in training, and useless in validation
#
# "I loaded my pictures from their folders, one after another, and let Keras keep a fifth for
# validation." That is what `validation_split=0.2` does.

# %%
patient = network()
patient.compile(optimizer="adam", loss="sparse_categorical_crossentropy", metrics=["accuracy"])
fourth = patient.fit(all_images, all_labels, epochs=6, validation_split=0.2, verbose=0)
show_curves(fourth, title="Case 4")

# %% [markdown]
# The validation accuracy is below 10%. That is *worse* than guessing, from the first epoch on, so
# it cannot be ordinary overfitting.
#
# Name the fault, and train a repaired `model_4` that reaches 72%. Start from `all_images` and
# `all_labels`, and use `validation_split=0.2` again.

# %% tags=["exercise", "task"]
# <solution>
fault = "sorted data"
shuffled = np.random.default_rng(0).permutation(len(all_images))
model_4 = network()
model_4.compile(optimizer="adam", loss="sparse_categorical_crossentropy", metrics=["accuracy"])
model_4.fit(all_images[shuffled], all_labels[shuffled], epochs=6, validation_split=0.2, verbose=0)
# </solution>

check("B.case_4", fault, model_4)
# hint: `validation_split=0.2` takes the *last* fifth of the arrays. Count its labels with
#   `np.bincount`.
# hint: `fit` shuffles only after it has cut that fifth off. Shuffle the images and labels yourself
#   first, in the same order.

# %% [markdown]
# ## Case 5: two scores that disagree
#
# "Keras says that my model is good. But when I count the right answers myself, it is useless." This
# is the healthy model from the top.

# %%
batches = tf.data.Dataset.from_tensor_slices(validation).shuffle(1000).batch(100)
loss, by_keras = healthy.evaluate(batches, verbose=0)
answers = healthy.predict(batches, verbose=0).argmax(axis=1)
truth = np.concatenate([batch_labels for _, batch_labels in batches])
by_hand = np.mean(answers == truth)
print(f"Keras: {by_keras:.1%}, by hand: {by_hand:.1%}")

# %% [markdown]
# The score by hand is about 10%, just what guessing gives. Only one of the two can be true.
#
# Name the fault. Then write a function `answers_and_labels(model, batches)` that returns two arrays
# that belong together: the model's answers, and the true labels. It must work on this same
# pipeline.

# %% tags=["exercise"]
# <solution>
fault = "shuffled predictions"


def answers_and_labels(model, batches):
    answers, truth = [], []
    for batch_images, batch_labels in batches:
        answers.extend(np.argmax(model(batch_images), axis=1))
        truth.extend(batch_labels.numpy())
    return np.array(answers), np.array(truth)


# </solution>

check("B.case_5", fault, answers_and_labels)
# hint: Run the line that makes `truth` twice, and print its first ten labels each time.
# hint: Every pass over the pipeline has a new order. So make just one pass, with a `for` loop, and
#   take the answers and the labels from each batch together.

# %% [markdown]
# ## Case 6: too good to be true
#
# "I had only 400 things to photograph, so I took ten pictures of each. It scores almost 100%!" Here
# `thing` says which thing each picture shows.

# %%
thing = np.repeat(np.arange(400), 10)
noise = np.random.default_rng(0).normal(0, 8, (4000, 28, 28, 1))  # each shot differs a little
shots, shot_labels = np.clip(images[thing] + noise, 0, 255), labels[thing]
rows = np.random.default_rng(0).permutation(4000)
train_rows, val_rows = rows[:3200], rows[3200:]

# %%
patient = network()
patient.compile(optimizer="adam", loss="sparse_categorical_crossentropy", metrics=["accuracy"])
patient.fit(shots[train_rows], shot_labels[train_rows], epochs=12, verbose=0)
loss, promised = patient.evaluate(shots[val_rows], shot_labels[val_rows], verbose=0)
loss, in_use = patient.evaluate(val_images, val_labels, verbose=0)
print(f"Its validation set: {promised:.1%}, new things: {in_use:.1%}")

# %% [markdown]
# On new things it loses more than 15 points. The repair will not make this model better. It will
# make its score true.
#
# Name the fault. Then write a function `honest_split(thing)` that returns the positions of the
# pictures for training and for validation, with about a fifth for validation. The check also tries
# `thing` arrays of other lengths, in other orders.

# %% tags=["exercise"]
# <solution>
fault = "leak"


def honest_split(thing):
    things = np.random.default_rng(0).permutation(np.unique(thing))
    for_validation = np.isin(thing, things[: len(things) // 5])
    return np.flatnonzero(~for_validation), np.flatnonzero(for_validation)


# </solution>

check("B.case_6", fault, honest_split)
# hint: No picture is in both sets. Is any *thing* in both? Try `np.isin(thing[val_rows],
#   thing[train_rows]).mean()`.
# hint: Split the things, and let each picture follow its thing. `np.unique` lists the things,
#   `np.isin` makes a mask, and `np.flatnonzero` gives the positions where a mask is `True`.

# %% [markdown]
# ## Case 7: fine in the notebook, poor in the app
#
# "The model is healthy, and the app only resizes the picture." The app gets colour pictures of
# things on a white table, like these. They look grey, but have three channels.

# %%
photos = [
    Image.fromarray(255 - image[..., 0]).resize((112, 112)).convert("RGB") for image in val_images
]
show_images([np.array(photo) for photo in photos[:10]], title="What the app gets")

# %%
batch = np.array([photo.convert("L").resize((28, 28)) for photo in photos])[..., None]
loss, in_the_app = healthy.evaluate(batch, val_labels, verbose=0)
print(f"In the app: {in_the_app:.1%}")

# %% [markdown]
# It gets under 20% right, though these are the same things as in the validation set.
#
# Name the fault. Then write a function `prepare(photo)` that turns one such picture, of any size,
# into what the model needs: an array of shape `(28, 28, 1)`.

# %% tags=["exercise"]
# <solution>
fault = "preparation"


def prepare(photo):
    return 255 - np.array(photo.convert("L").resize((28, 28)))[..., None]


# </solution>

check("B.case_7", fault, prepare)
# hint: Look at what the model sees. Show `batch[:10]`, and then `images[:10]`.
# hint: The model learned light things on a dark background.

# %% [markdown]
# ## Your own checklist
#
# Close the hints, and fill in this table from memory (in a notebook, double-click this text to edit
# it). Keep it: you will need it for your own photos.
#
# | When I see | I suspect | I test it by |
# |---|---|---|
# | a loss that starts far above that of guessing | | |
# | a loss that falls very slowly | | |
# | an error about `target` and `output` | | |
# | a validation score below that of guessing | | |
# | two scores for the same model that disagree | | |
# | a score that is too good | | |
# | a good score, and a poor app | | |
#
# Then cause the fault that was not used, in a copy of the healthy run. What are its symptoms?
#
# ## Next
#
# On to colour photos: [08 · Cat or dog, from only 2,000 photos?](08_transfer.ipynb)

# %% tags=["results"]
from course_utils.runtime import record

record(
    healthy=well.history,
    first=first.history,
    second=second.history,
    complaint=complaint,
    fourth=fourth.history,
    fifth=[by_keras, by_hand],
    sixth=[promised, in_use],
    seventh=in_the_app,
)
