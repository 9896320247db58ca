# %% [markdown]
# # 03 · Train: how does a network learn?
#
# A new network is thousands of random numbers. A few seconds later it can read. Nobody told it what
# a loop or a stroke is, so what happened in between?
#
# **You will** take one learning step by hand, find a learning rate, read training curves, make a
# network overfit, and fix it in two ways. An optional last part reaches 99% in a single epoch.
#
# **Time:** about an hour, and 20 minutes for the optional part.

# %% tags=["parameters"]
profile = None  # "quick" does a little of everything, for tests
seed = 0  # another number gives other random choices
epochs = None  # for the model that you keep; None lets the lesson choose
data_dir = None  # a folder to search before any download
output_dir = None  # where results go; None is your course folder

# %%
from course_utils.runtime import start

run = start(profile, seed, data_dir, output_dir)
epochs = epochs or run.pick(full=4, quick=1)
limit = run.pick(full=None, quick=8_000)  # how many digits to train on; None is all

# %% tags=["imports"]
import time

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from course_utils.data import clothes, mnist
from course_utils.exercises import check
from course_utils.explorables import explore
from course_utils.plots.diagrams import show_diagram
from course_utils.plots.training import live_curves, show_bars, show_curves, show_lines

# %%
(images, labels), (val_images, val_labels) = mnist.train_and_validation(limit)

# %% [markdown]
# Here is a small CNN, made of the layers of lesson 02. It is in a function, so that each experiment
# can start with a new one.


# %%
def small_cnn():
    return keras.Sequential(
        [
            keras.Input((28, 28, 1)),
            layers.Rescaling(1 / 255),
            layers.Conv2D(16, 5, strides=2, activation="relu"),
            layers.Conv2D(32, 3, activation="relu"),
            layers.MaxPooling2D(),
            layers.Flatten(),
            layers.Dense(128, activation="relu"),
            layers.Dense(10, activation="softmax"),
        ]
    )


# %%
novice = small_cnn()
guess = novice(images[:1]).numpy()[0]
show_bars(dict(enumerate(guess)), title=f"Untrained, shown a {labels[0]}", label="probability")

# %% [markdown]
# About a tenth each: it has no idea. (Calling a model like a function is a quick `predict`, for one
# batch.)
#
# ## Loss: one number for how wrong
#
# Accuracy is a poor guide for learning, because a tiny change to a weight seldom changes any
# answer. We need a score that notices every small improvement. That score is the **loss**, and
# lower is better.
#
# The usual loss for classifiers is **cross-entropy**. Call the probability that the model gave to
# the true label `p`. The loss is then `-np.log(p)`. It is 0 when `p` is 1, and grows as `p` gets
# nearer to 0.

# %%
for probability in (0.99, 0.5, 0.1, 0.001):
    print(f"true label given {probability:>5}: loss {-np.log(probability):.2f}")

# %% [markdown]
# Being sure and right costs almost nothing, a one-in-ten guess costs 2.30, and being sure and wrong
# costs most. Here is the whole path from logits to loss. Move the sliders, and watch the loss.

# %%
explore("softmax")

# %% [markdown]
# ### Exercise: cross-entropy
#
# `probabilities` has a row for each image, and `labels` holds whole numbers. Return the mean loss.
# One more kind of indexing will help: `table[rows, columns]`, with two arrays, picks one number for
# each pair of row and column. And `np.arange(n)` is NumPy's `range`.


# %% tags=["exercise"]
def cross_entropy(probabilities, labels):
    # <solution>
    of_true_label = probabilities[np.arange(len(labels)), labels]
    return -np.log(of_true_label).mean()
    # </solution>


check("03.cross_entropy", cross_entropy)
# hint: From each row you need one number: the probability in the true label's column.
# hint: `probabilities[np.arange(len(labels)), labels]` picks them all out. Take logs first, then
#   the mean.

# %% [markdown]
# ## One step downhill
#
# For every weight we can ask: if this were a little larger, would the loss rise or fall, and how
# fast? The answers, all together, are the **gradient**. TensorFlow works it out by recording the
# calculation on a "tape" and going through it backwards. (You will see that called
# backpropagation.)

# %%
loss_of = keras.losses.SparseCategoricalCrossentropy()
with tf.GradientTape() as tape:
    before = loss_of(labels[:128], novice(images[:128]))
gradients = tape.gradient(before, novice.trainable_weights)

# %% [markdown]
# Now move every weight a little way *against* its gradient. How far is set by the **learning
# rate**.

# %%
learning_rate = 0.05
for weights, gradient in zip(novice.trainable_weights, gradients, strict=True):
    weights.assign_sub(learning_rate * gradient)  # subtract this from the weights
after = loss_of(labels[:128], novice(images[:128]))
print(f"loss before: {before:.3f}, after: {after:.3f}")

# %% [markdown]
# The loss went down. Take a new batch, repeat a thousand times, and that is all there is to
# training. It is called **gradient descent**, because it is like walking down a hill in fog: you
# can only feel the slope under your feet. The size of your steps matters.

# %%
show_diagram("descent")

# %% [markdown]
# ### Exercise: find a learning rate
#
# This tiny model has one weight, and its loss is `20 * (weight - 3) ** 2`. The check starts the
# weight at 0 and takes ten steps with your learning rate. Find one that ends within 0.01 of the
# best weight, 3. Try some that are far too small and too large, and read what happens.

# %% tags=["exercise"]
# <solution>
my_rate = 0.02
# </solution>

check("03.my_rate", my_rate)
# hint: Search in factors of ten first: 1, 0.1, 0.01, 0.001. That is how it is done for real
#   networks too.
# hint: 0.1 blows up and 0.01 is a little slow, so try between them, nearer the slow end.

# %% [markdown]
# The rule for taking a step is the **optimizer**. The plain rule that you just used is called
# **SGD**, for stochastic gradient descent. ("Stochastic" means that the batches are random.)
# **Adam** is a better one: it gives each weight a step size of its own, and keeps some speed from
# earlier steps, which is called momentum. It works well with its default learning rate of 0.001, so
# it is the usual first choice. Try both here, in a valley with two weights, and answer its
# question.

# %%
explore("descent")

# %% [markdown]
# ## `compile` and `fit`
#
# Now you can read these lines. `compile` picks the optimizer, the loss and any **metrics**, which
# are scores only for us to read. `fit` takes a step for each batch, and scores the validation set
# after each epoch. A **callback** is an object that `fit` calls as it goes. Ours draws the curves.

# %%
model = small_cnn()
model.compile(
    optimizer=keras.optimizers.Adam(learning_rate=0.001),
    loss="sparse_categorical_crossentropy",
    metrics=["accuracy"],
)

# %%
healthy = model.fit(
    images,
    labels,
    batch_size=64,
    epochs=epochs,
    validation_data=(val_images, val_labels),
    callbacks=[live_curves(title="A healthy run")],
)

# %% [markdown]
# This is a healthy run. Both losses end lower than they began, and they stay close together. The
# validation accuracy ends near 99%, though it may dip a little from one epoch to the next. At first
# the validation score is the better one, which surprises people. The training score is an average
# over the whole epoch, bad start included, and validation is measured at its end.
#
# We keep this model for the next lesson. A **bundle** is the folder in which this course saves a
# model: the Keras file, its labels, and a copy for phones that lessons 05 and 06 explain. (Colab
# deletes its files when you leave. There, first run `from course_utils.runtime.colab import
# keep_on_drive; keep_on_drive()`, here and at the start of later lessons.)

# %%
from course_utils.export.bundle import save_bundle
from course_utils.export.convert import to_tflite
from course_utils.handwriting.framing import with_framing

tflite = to_tflite(with_framing(model), "dynamic")
scores = {"validation_accuracy": healthy.history["val_accuracy"][-1]}
bundle = save_bundle("digits", model, tflite, mnist.LABELS, scores)

# %% [markdown]
# ## Overfitting
#
# Now an unhealthy run. Real collections are often small, and some of their labels are wrong. So we
# take only 1,500 digits, and give every third one a random label.

# %%
few_images, few_labels = images[:1500], labels[:1500].copy()
few_labels[::3] = np.random.default_rng(seed).integers(0, 10, 500)
validation = (val_images[:1000], val_labels[:1000])

# %% [markdown]
# And we give them to a large dense network. `.add` puts one more layer at the end of a model, and
# gives the same result as a list. The `Dropout` layers do nothing while their rate is 0.


# %%
def large_network(dropout_rate):
    network = keras.Sequential([keras.Input((28, 28, 1)), layers.Rescaling(1 / 255)])
    network.add(layers.Flatten())
    for _ in range(2):
        network.add(layers.Dense(256, activation="relu"))
        network.add(layers.Dropout(dropout_rate))
    network.add(layers.Dense(10, activation="softmax"))
    network.compile(optimizer="adam", loss="sparse_categorical_crossentropy", metrics=["accuracy"])
    return network


# %%
network = large_network(dropout_rate=0)
overfit = network.fit(few_images, few_labels, epochs=20, validation_data=validation, verbose=0)
show_curves(overfit, title="Overfitting")

# %% [markdown]
# The training accuracy climbs past 90%, so the network is learning even the wrong labels by heart.
# Meanwhile the validation accuracy *falls*, by more than five points, and the validation loss
# rises. That is **overfitting**: learning accidents of the training set, at the cost of new
# examples. Curves that move apart in this way are its sign. (Validation starts higher here because
# all its labels are right.) The opposite, poor scores on both sets, is **underfitting**, and calls
# for a larger model or more training.
#
# The best fix for overfitting is more and better data. Here are two others.
#
# ### Fix 1: dropout
#
# **Dropout** switches off a random share of a layer's outputs at every training step. No unit can
# rely on any other, which makes memorising harder. When the model is used, nothing is dropped.

# %%
network = large_network(dropout_rate=0.6)
dropped = network.fit(few_images, few_labels, epochs=20, validation_data=validation, verbose=0)
curves = {"plain": overfit.history["val_accuracy"], "dropout": dropped.history["val_accuracy"]}
show_lines(curves, title="With and without dropout", x_label="epoch", y_label="validation accuracy")

# %% [markdown]
# With dropout it learns more slowly, but it ends more than five points ahead.
#
# ### Fix 2: stop in time
#
# The plain network was good after a few epochs, and then got worse. The `EarlyStopping` callback
# watches the validation loss. It gives up after `patience` epochs with no new best, and puts the
# best weights back. So you can ask for plenty of epochs, and let it choose.

# %%
stop = keras.callbacks.EarlyStopping(monitor="val_loss", patience=3, restore_best_weights=True)
network = large_network(dropout_rate=0)
network.fit(
    few_images, few_labels, epochs=50, validation_data=validation, callbacks=[stop], verbose=0
)
loss, stopped_accuracy = network.evaluate(val_images[:1000], val_labels[:1000], verbose=0)
print(f"It went back to epoch {stop.best_epoch + 1}, and gets {stopped_accuracy:.1%}")

# %% [markdown]
# That also beats the long run, and takes less time.
#
# ### Exercise: be the callback
#
# Given a list of validation losses, one for each epoch, return the number of the epoch (counting
# from 1) after which early stopping would stop. If it never would, return the number of the last.


# %% tags=["exercise"]
def stopping_epoch(losses, patience):
    # <solution>
    for epoch in range(1, len(losses) + 1):
        best_epoch = np.argmin(losses[:epoch]) + 1
        if epoch - best_epoch >= patience:
            return epoch
    return len(losses)
    # </solution>


check("03.stopping_epoch", stopping_epoch)
# hint: Go through the epochs in order. At each, ask how many epochs ago the best loss *so far* was.
# hint: `np.argmin(losses[:epoch]) + 1` is the best epoch so far. Stop when it is `patience` epochs
#   behind.

# %% [markdown]
# ## Your turn: learn from careless labels
#
# Here are 2,000 pictures of clothes, and again every third label is random. The validation labels
# are right, so a good model scores *better* on them than on its training set. Train any network
# that you like, call it `careful`, look at its curves, and keep it from overfitting. Use
# `validation_data=(x_val, y_val)`, because `validation` above still holds digits. **Reach 76%** on
# held-out pictures.

# %% tags=["exercise", "task"]
(x_train, y_train), (x_val, y_val) = clothes.with_wrong_labels()
# <solution>
careful = keras.Sequential([keras.Input((28, 28, 1)), layers.Rescaling(1 / 255)])
careful.add(layers.Conv2D(16, 5, strides=2, activation="relu"))
careful.add(layers.MaxPooling2D())
careful.add(layers.Flatten())
careful.add(layers.Dropout(0.3))
careful.add(layers.Dense(10, activation="softmax"))
careful.compile(optimizer="adam", loss="sparse_categorical_crossentropy", metrics=["accuracy"])
early = keras.callbacks.EarlyStopping("val_accuracy", patience=5, restore_best_weights=True)
history = careful.fit(
    x_train, y_train, epochs=40, validation_data=(x_val, y_val), callbacks=[early], verbose=0
)
show_curves(history, title="Clothes with careless labels")
# </solution>

check("03.careful", careful)
# hint: Give `fit` the validation set, and draw what it returns with `show_curves(history,
#   title="...")`. Where is the validation accuracy highest?
# hint: Use both fixes: a `Dropout` layer, and `EarlyStopping` with `restore_best_weights=True`. It
#   can watch `"val_accuracy"` as well as the loss.

# %% [markdown]
# ## Quiz

# %% [markdown] tags=["quiz"]
# **1. The training loss is falling and the validation loss is rising. What might help?**
# - [ ] More epochs | It would only memorise more.
# - [ ] A larger network | That is the fix for underfitting, when both losses are high.
# - [x] Dropout | This is overfitting. More data or stopping earlier would help too.

# %% [markdown] tags=["quiz"]
# **2. The loss leaps about, and then becomes `nan`, "not a number". What do you try first?**
# - [x] A smaller learning rate | Each step overshot further than the last, as in the exercise.
# - [ ] A larger learning rate | That makes the leaps larger.
# - [ ] Another metric | Metrics are only reported. They never change the weights.

# %% [markdown] tags=["quiz"]
# **3. With 55,000 digits in batches of 100, how often do the weights change in one epoch?**
# - [ ] Once | They change after every batch.
# - [x] 550 times | One step for each batch.
# - [ ] 55,000 times | That would be with batches of one.

# %% [markdown] tags=["quiz"]
# **4. Both losses are high, close together, and still falling. What do you do?**
# - [ ] Add a dropout layer | That is a fix for overfitting, and there is no sign of any.
# - [ ] Stop before it overfits | The validation loss is still improving.
# - [x] Train for longer | It is underfitting, and still learning.

# %% [markdown]
# ## Recap
#
# - Training repeats one step: measure the loss on a batch, find its gradient, and move against it.
# - Adam is a good default, and the learning rate is the setting that matters most.
# - Watch the validation curve. When it moves away from the training curve, you are overfitting.
# - Dropout and early stopping both help against overfitting.
#
# ## Next
#
# We have not touched the test set yet. Now we may: [04 · How good is it,
# really?](04_evaluate.ipynb)
#
# ## Optional: a ladder to 99% in one epoch
#
# No later lesson needs this part. Its code is tuned for speed, so copy the method and not the
# lines: change one thing, measure on the validation set, and keep the change if it helps. Each
# trial trains for one epoch. (`run.data_options` turns off a tf.data feature that can leave the
# processor idle.)


# %% tags=["speed"]
def trial(build, optimizer, loss="sparse_categorical_crossentropy", targets=labels):
    keras.utils.set_random_seed(seed)
    began = time.perf_counter()
    model = build()
    model.compile(optimizer, loss)
    pairs = tf.data.Dataset.from_tensor_slices((images, targets)).shuffle(len(images))
    model.fit(pairs.batch(128).prefetch(2).with_options(run.data_options), verbose=0)
    return report(model, began)


def report(model, began):
    seconds = time.perf_counter() - began
    accuracy = np.mean(np.argmax(model(val_images, training=False), axis=1) == val_labels)
    print(f"{accuracy:.2%} on the validation set, after {seconds:.1f} s")
    return accuracy


# %% [markdown]
# **The ground: an optimizer.** RMSprop is a third one, like Adam but with no speed kept from
# earlier steps.

# %%
optimizers = {name: trial(small_cnn, name) for name in ("SGD", "RMSprop", "Adam")}
show_bars(optimizers, title="After one epoch", label="validation accuracy")

# %% [markdown]
# RMSprop and Adam are close, and well ahead. SGD can catch up if you tune its learning rate.
#
# **Rung 1: a cheaper shape.** Pool straight after the first convolution, so that the second has
# less to read and can have more filters. We also centre the pixels on 0.


# %% tags=["recipe"]
def two_conv(normalise=False):
    return keras.Sequential(
        [
            keras.Input((28, 28, 1)),
            layers.Rescaling(1 / 80, offset=-0.4),  # pixels now average 0, with a spread near 1
            layers.Conv2D(16, 6, strides=2),
            layers.MaxPooling2D(),
            layers.ReLU(),  # the same result after pooling as before it, for less work
            layers.Conv2D(48, 3, activation="relu"),
            layers.Flatten(),
            layers.Dense(128, use_bias=not normalise),
            layers.BatchNormalization(momentum=0.8, scale=False)
            if normalise
            else layers.Identity(),
            layers.ReLU(),
            layers.Dense(10, activation="softmax"),
        ]
    )


# %%
ladder = {"small CNN, Adam": optimizers["Adam"]}
ladder["+ a cheaper shape"] = trial(two_conv, "adam")

# %% [markdown]
# **Rung 2: batch normalisation.** A `BatchNormalization` layer shifts and scales each of its inputs
# to average 0 with a spread of 1, over the batch. The next layer then has steady numbers to learn
# from. It also keeps running averages, which it uses once training is over; its `momentum` says how
# slowly those move. It takes the place of `Identity`, which does nothing. (`lambda:` makes a
# one-line function with no name.)

# %%
ladder["+ batch normalisation"] = trial(lambda: two_conv(normalise=True), "adam")

# %% [markdown]
# **Rung 3: a schedule.** Large steps cover ground, and small ones settle. A **one-cycle** schedule
# uses both: the learning rate warms up to many times Adam's default of 0.001, and then glides to
# zero.


# %% tags=["recipe"]
def one_cycle(batch_size, peak):
    steps = len(images) // batch_size + 1
    return keras.optimizers.schedules.CosineDecay(
        0.0, steps - steps // 5, warmup_target=peak, warmup_steps=steps // 5
    )


# %%
schedule = one_cycle(128, peak=0.01)
rates = {"rate": [float(schedule(step)) for step in range(len(images) // 128)]}
show_lines(rates, title="One cycle", x_label="step", y_label="learning rate")

# %%
ladder["+ one cycle"] = trial(lambda: two_conv(normalise=True), keras.optimizers.Adam(schedule))

# %% [markdown]
# **Rung 4: label smoothing.** Ask for 91% on the true class and 1% on each of the others, in place
# of certainty. The network then wastes no effort on becoming surer of easy digits. This needs
# one-hot labels.

# %% tags=["recipe"]
one_hot = np.eye(10, dtype="float32")[labels]  # row k of np.eye is the one-hot form of k
smoothed = keras.losses.CategoricalCrossentropy(label_smoothing=0.1)

# %%
ladder["+ label smoothing"] = trial(
    lambda: two_conv(normalise=True), keras.optimizers.Adam(schedule), smoothed, one_hot
)

# %% [markdown]
# **Rung 5: speed.** Batches twice as large mean half as many steps, so we raise the peak and
# shorten Adam's memory, its two betas, to suit. `steps_per_execution` runs many steps for each
# visit from Python. Building the optimizer first saves Keras from setting the loop up twice. And
# for a single epoch we can shuffle once, and cut the batches beforehand: `order` has a row of 256
# positions for each.

# %%
keras.utils.set_random_seed(seed)
began = time.perf_counter()

# %% tags=["recipe", "speed"]
fast_model = two_conv(normalise=True)
optimizer = keras.optimizers.Adam(one_cycle(256, peak=0.025), beta_1=0.7, beta_2=0.9)
optimizer.build(fast_model.trainable_weights)
fast_model.compile(optimizer, smoothed, steps_per_execution=32)
order = np.random.permutation(len(images))[: len(images) // 256 * 256].reshape(-1, 256)
ready_made = tf.data.Dataset.from_tensor_slices((images[order], one_hot[order]))
history = fast_model.fit(ready_made.with_options(run.data_options), verbose=0)

# %%
ladder["+ tuned for speed"] = report(fast_model, began)
mistakes = {rung: 1 - reached for rung, reached in ladder.items()}
show_bars(
    mistakes, title="Shorter is better", label="validation digits read wrongly", form="{:.2%}"
)

# %% [markdown]
# The mistakes have fallen to less than half, and the model reaches about 99% after seeing each
# digit once. Do not read much into the last rungs: on 5,000 digits, a tenth of a point is five
# digits, and another seed can move it by that much.

# %% tags=["results"]
from course_utils.runtime import record

record(
    untrained=[guess.min(), guess.max()],
    step=[float(before), float(after)],
    healthy=healthy.history,
    overfit=overfit.history,
    dropped=dropped.history,
    stopped=[stopped_accuracy, stop.best_epoch],
    optimizers=optimizers,
    ladder=ladder,
)
