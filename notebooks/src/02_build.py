# %% [markdown]
# # 02 · Build: how can a network see a shape?
#
# A 7 is a bar on top of a slanted line, wherever it sits and whoever wrote it. But a network is
# handed 784 separate numbers. How does it get from those to bars and lines?
#
# **You will** build a network that knows nothing about shapes, work out softmax and a convolution
# by hand, build three classic networks, and then train one of your own on clothes.
#
# **Time:** about 75 minutes.

# %% tags=["parameters"]
profile = None  # "quick" does a little of everything, for tests
seed = 0  # another number gives other random choices
epochs = None  # None lets the lesson choose
data_dir = None  # a folder to search before any download
output_dir = None  # where results go; None is your course folder

# %%
from course_utils.runtime import start

run = start(profile, seed, data_dir, output_dir)
epochs = epochs or run.pick(full=3, quick=1)
limit = run.pick(full=None, quick=8_000)  # how many digits to train on; None is all

# %% tags=["imports"]
import keras
import numpy as np
from keras import layers

from course_utils.data import clothes, mnist
from course_utils.exercises import check
from course_utils.explorables import explore
from course_utils.plots.diagrams import show_diagram
from course_utils.plots.images import show_channels, show_images
from course_utils.plots.networks import show_layers
from course_utils.plots.training import show_bars

# %%
(images, labels), (val_images, val_labels) = mnist.train_and_validation(limit)

# %% [markdown]
# ## The simplest network
#
# Give each class a score. To get it, multiply every pixel by a number of its own, a **weight**, add
# up the results, and add one more number, the **bias**. One such sum is a **unit**, and a layer of
# units that each see every input is **dense**. Weights and biases together are the model's
# **parameters**: the numbers that training adjusts.

# %%
show_diagram("dense-unit")

# %% [markdown]
# `Sequential` passes an image through a list of layers, in order.

# %%
dense = keras.Sequential(
    [
        keras.Input((28, 28, 1)),
        layers.Rescaling(1 / 255),
        layers.Flatten(),  # 28 x 28 x 1 becomes one row of 784
        layers.Dense(10, activation="softmax"),
    ],
    name="dense",
)
print(f"{dense.count_params():,} parameters")

# %% [markdown]
# That is 784 weights and a bias for each of 10 units: 7,850.
#
# ## From scores to probabilities
#
# The ten scores can be any numbers, large or small, positive or negative. These raw scores are
# called **logits**. An **activation** is a function applied to a layer's results, and **softmax**
# is the one that turns logits into probabilities. It has two steps. `np.exp` makes every number
# positive, and keeps their order. Dividing by the total then makes them add up to 1.

# %%
show_diagram("softmax")

# %% [markdown]
# ### Exercise: softmax by hand
#
# Turn an array of logits into an array of probabilities.


# %% tags=["exercise"]
def softmax(logits):
    # <solution>
    powers = np.exp(logits)
    return powers / powers.sum()
    # </solution>


check("02.softmax", softmax)
# hint: Apply `np.exp` to the whole array, and give the result a name.
# hint: Divide that array by its own `.sum()`.

# %% [markdown]
# ## A first training run
#
# Training is the subject of the next lesson. For today it is two lines, which you will use in every
# lesson: `compile` says how to learn, and `fit` does it. It returns a **history** of the scores in
# each epoch. `evaluate` then returns the loss, which the next lesson explains, and the accuracy.
# `verbose=0` hides a progress bar. `fit` carries on from the weights that a model has, so to start
# again, first rerun the cell that builds it.

# %%
dense.compile(optimizer="adam", loss="sparse_categorical_crossentropy", metrics=["accuracy"])
history = dense.fit(images, labels, batch_size=64, epochs=epochs)

# %%
loss, accuracy = dense.evaluate(val_images, val_labels, verbose=0)
print(f"{accuracy:.1%} on the validation set")
scores = {"dense": accuracy}

# %% [markdown]
# About 92%. Each unit has one weight for each pixel, so we can draw its weights as a picture.

# %%
weights, biases = dense.layers[-1].get_weights()
show_channels(weights.reshape(28, 28, 10), title="The weights of each digit's unit")

# %% [markdown]
# Red is evidence for the digit, and blue is evidence against. The unit for 0 likes a ring of ink
# and dislikes any in the middle. Each unit is a blurry pattern, fixed in place: a stroke two pixels
# to the left meets different weights altogether. We need something that finds a stroke *wherever*
# it is.
#
# ## A convolution by hand
#
# Take a tiny pattern of weights, say 3 by 3, called a **filter**. (Keras calls it a kernel, which
# has nothing to do with the notebook's kernel.) Lay it on a corner of the image, multiply each
# pixel by the weight on top of it, and add up the nine results. Slide it one pixel along and do it
# again, all over the image. That is a **convolution**.

# %%
show_diagram("convolution")

# %% [markdown]
# This filter gives a large sum wherever there is dark above and light below: in MNIST, paper (0)
# above ink.

# %%
top_edge = np.array([[-1, -1, -1], [0, 0, 0], [1, 1, 1]])
seven = val_images[val_labels == 7][0, :, :, 0] / 255

# %%
by_hand = np.zeros((26, 26))
for row in range(26):
    for column in range(26):
        patch = seven[row : row + 3, column : column + 3]
        by_hand[row, column] = (patch * top_edge).sum()

# %%
pair = np.dstack([seven[1:-1, 1:-1] * 3, by_hand])  # for drawing: the same size and scale
show_channels(pair, ["the digit", "the sums"], title="One filter, slid over a 7")

# %% [markdown]
# Both pictures use red for numbers above zero, so here the ink is red. The sums form a new image, a
# **feature map**. It is red along the top of the bar, blue along the underside, and weaker on the
# steep stem. Nine weights found those edges, and would find them anywhere. The map is 26 by 26,
# because a 3 by 3 filter has only 26 places to stand in each direction.
#
# Two settings change that size. The **stride** is how many pixels the filter moves at a time.
# **Padding** is a border of zeros round the input, which gives the filter more places to stand. In
# Keras, `"valid"` means no padding. Move the window below, change the filter and the stride, and
# answer its question.

# %%
explore("convolution")

# %% [markdown]
# ### Exercise: find vertical edges
#
# Make a 3 by 3 filter whose sum is positive where the image is dark (small numbers) on the left and
# light (large numbers) on the right. It should give zero on a flat area and on a horizontal edge.

# %% tags=["exercise"]
# <solution>
left_edge = np.array([[-1, 0, 1], [-1, 0, 1], [-1, 0, 1]])
# </solution>

check("02.left_edge", left_edge)
# hint: `top_edge` has negative weights on the side that should be dark, and positive ones on the
#   side that should be light.
# hint: Turn `top_edge` on its side, so that each row is `[-1, 0, 1]`.

# %% [markdown]
# ## The same in Keras
#
# `Conv2D(1, 3)` is a layer with one filter of 3 by 3. Give it our weights, and it should agree with
# our loops.

# %%
convolution = layers.Conv2D(1, 3, use_bias=False)
convolution.build((1, 28, 28, 1))
convolution.set_weights([top_edge.reshape(3, 3, 1, 1)])
by_keras = convolution(seven.reshape(1, 28, 28, 1))
same = np.allclose(by_keras[0, :, :, 0], by_hand, atol=0.01)
print("The same as by hand:", same)

# %% [markdown]
# It does. In a real network nobody designs the filters: they start random, and training finds
# useful ones. A layer has many, and each makes one channel of its output.
#
# Two small steps usually follow. **ReLU** is an activation that turns negative numbers into zero.
# Without an activation, a stack of layers could do no more than a single layer, because sums of
# sums are still just sums. **Max pooling** keeps the largest number in each 2 by 2 block. That
# halves the height and width, and forgets exactly where the edge was.

# %%
show_diagram("pooling")

# %%
after_relu = layers.ReLU()(by_keras)
after_pooling = layers.MaxPooling2D()(after_relu)
maps = [after_relu[0] * 85, after_pooling[0] * 85]  # 85 makes the largest sum, 3, white
show_images(
    maps, ["ReLU: 26 × 26", "pooled: 13 × 13"], title="The 7's feature map, after each step"
)

# %% [markdown]
# ## Classic 1: one convolution
#
# Put these pieces in front of our dense layer, and you have a **convolutional neural network**, or
# **CNN**.

# %% tags=["one-conv"]
one_conv = keras.Sequential(
    [
        keras.Input((28, 28, 1)),
        layers.Rescaling(1 / 255),
        layers.Conv2D(32, 3, activation="relu"),
        layers.MaxPooling2D(),
        layers.Flatten(),
        layers.Dense(10, activation="softmax"),
    ],
    name="one_conv",
)

# %%
show_layers(one_conv)

# %% [markdown]
# Follow the shapes from top to bottom. (The picture leaves out layers that have no parameters and
# keep the shape, such as `Rescaling`.) `summary` gives the same facts as a table, in which `None`
# stands for any number of images.

# %%
one_conv.summary()

# %% [markdown]
# The convolution has 32 filters, each with 9 weights and a bias: 320 parameters. Pooling has none.
# The dense layer sees 13 × 13 × 32 = 5,408 numbers, so it has 5,408 × 10 + 10 = 54,090. That makes
# 54,410, nearly all of them in the last layer.

# %%
one_conv.compile(optimizer="adam", loss="sparse_categorical_crossentropy", metrics=["accuracy"])
history = one_conv.fit(images, labels, batch_size=64, epochs=epochs)
loss, scores["one_conv"] = one_conv.evaluate(val_images, val_labels, verbose=0)
print(f"{scores['one_conv']:.1%} on the validation set")

# %% [markdown]
# More than 97%: the convolution has removed over half of the dense network's mistakes.
#
# ### Exercise: count a convolution's parameters
#
# When a convolution follows another, its input has many channels, and each filter has a square of
# weights for *every one* of them. Return the number of parameters in `Conv2D(filters, size)` on an
# input with `channels` channels.


# %% tags=["exercise"]
def conv_parameters(channels, filters, size):
    # <solution>
    return (size * size * channels + 1) * filters
    # </solution>


check("02.conv_parameters", conv_parameters)
# hint: Count for one filter first. `conv_parameters(1, 32, 3)` must come to 320.
# hint: One filter has `size * size * channels` weights, and one bias.

# %% [markdown]
# ## Classic 2: TinyVGG
#
# A second convolution looks at the first one's feature maps, so it can combine edges into corners
# and curves. After pooling, the same 3 by 3 filter covers more of the digit. Stack enough of them,
# and the last ones see whole loops. TinyVGG, named after a famous large network, does this with
# only ten filters a layer.

# %% tags=["tiny-vgg"]
tiny_vgg = keras.Sequential(
    [
        keras.Input((28, 28, 1)),
        layers.Rescaling(1 / 255),
        layers.Conv2D(10, 3, activation="relu"),
        layers.Conv2D(10, 3, activation="relu"),
        layers.MaxPooling2D(),
        layers.Conv2D(10, 3, activation="relu"),
        layers.Conv2D(10, 3, activation="relu"),
        layers.MaxPooling2D(),
        layers.Flatten(),
        layers.Dense(10, activation="softmax"),
    ],
    name="tiny_vgg",
)

# %%
show_layers(tiny_vgg)

# %%
tiny_vgg.compile(optimizer="adam", loss="sparse_categorical_crossentropy", metrics=["accuracy"])
history = tiny_vgg.fit(images, labels, batch_size=64, epochs=epochs)
loss, scores["tiny_vgg"] = tiny_vgg.evaluate(val_images, val_labels, verbose=0)

# %%
mistakes = {name: 1 - score for name, score in scores.items()}
show_bars(mistakes, title="Shorter is better", label="share of validation digits read wrongly")

# %% [markdown]
# TinyVGG has 4,440 parameters, fewer than the dense network, and comes within a point of a CNN
# twelve times its size. (A **point** is a percentage point: 97% and 98% are one point apart.) How a
# network is arranged matters more than how big it is.
#
# Now look inside the TinyVGG that you have just trained. Draw a 1, and then add a bar to make it a
# 7. Which maps change?

# %%
explore("network", tiny_vgg)

# %% [markdown]
# ## Classic 3: a deep network
#
# The last one has two new things. `padding="same"` adds just enough padding that a
# convolution keeps its height and width. `Dropout` guards against memorising, and the next lesson
# shows how. It also has three **hidden** dense layers, which is the name for those before the last.

# %% tags=["deep"]
deep = keras.Sequential(
    [
        keras.Input((28, 28, 1)),
        layers.Rescaling(1 / 255),
        layers.Conv2D(64, 3, padding="same", activation="relu"),
        layers.Conv2D(64, 3, padding="same", activation="relu"),
        layers.MaxPooling2D(),
        layers.Dropout(0.4),
        layers.Conv2D(128, 3, activation="relu"),
        layers.Conv2D(128, 3, padding="same", activation="relu"),
        layers.MaxPooling2D(),
        layers.Dropout(0.4),
        layers.Flatten(),
        layers.Dense(512, activation="relu"),
        layers.Dense(256, activation="relu"),
        layers.Dense(128, activation="relu"),
        layers.Dense(10, activation="softmax"),
    ],
    name="deep",
)

# %%
show_layers(deep)

# %% [markdown]
# This is the usual pattern: the maps get smaller and more numerous, so they say less about where a
# thing is, and more about what it is. It has 2,784,330 parameters, most of them in the first dense
# layer. We will not train it, because that takes many minutes on a laptop. The next lesson reaches
# 99% in seconds with a far smaller one.
#
# ### Exercise: design your own
#
# Build a CNN for these digits with at least two convolutions and fewer than 10,000 parameters. It
# should take pixels from 0 to 255, and give ten probabilities.

# %% tags=["exercise"]
# <solution>
my_model = keras.Sequential(
    [
        keras.Input((28, 28, 1)),
        layers.Rescaling(1 / 255),
        layers.Conv2D(8, 3, activation="relu"),
        layers.MaxPooling2D(),
        layers.Conv2D(16, 3, activation="relu"),
        layers.MaxPooling2D(),
        layers.Flatten(),
        layers.Dense(10, activation="softmax"),
    ]
)
# </solution>

check("02.my_model", my_model)
# hint: Start from a copy of `one_conv`, and use `my_model.summary()` to see where the parameters
#   are.
# hint: The dense layer is the costly one. A second convolution and pooling, with 16 filters or
#   fewer, leave it much less to read.

# %% [markdown]
# ## Your turn: a network for clothes
#
# **Fashion-MNIST** has the same shape as MNIST, but its ten classes are kinds of clothing, and they
# are harder to tell apart.

# %%
(some_clothes, kinds), _ = clothes.train_and_validation()
show_images(some_clothes[:20], [clothes.LABELS[kind] for kind in kinds], title="New data: clothes")

# %% [markdown]
# Build a CNN called `clothes_cnn`, compile it, and train it on the 8,000 pictures in `x_train` and
# `y_train`. Try to write it without copying. The check scores your model on 1,000 held-out
# pictures, with pixels of 0 to 255, as in every task of this course. **Reach 84%.**

# %% tags=["exercise", "task"]
(x_train, y_train), (x_val, y_val) = clothes.train_and_validation()  # x is images, y is labels
# <solution>
clothes_cnn = keras.Sequential(
    [
        keras.Input((28, 28, 1)),
        layers.Rescaling(1 / 255),
        layers.Conv2D(32, 3, activation="relu"),
        layers.MaxPooling2D(),
        layers.Flatten(),
        layers.Dense(10, activation="softmax"),
    ]
)
clothes_cnn.compile(optimizer="adam", loss="sparse_categorical_crossentropy", metrics=["accuracy"])
clothes_cnn.fit(x_train, y_train, epochs=8)
print("validation loss and accuracy:", clothes_cnn.evaluate(x_val, y_val, verbose=0))
# </solution>

check("02.clothes_cnn", clothes_cnn)
# hint: There are three steps: `keras.Sequential([...])`, then `compile`, then `fit`. The layers of
#   `one_conv` are a good start.
# hint: With 8,000 pictures an epoch is short, so you need more of them. Try `epochs=8`.

# %% [markdown]
# ## Quiz

# %% [markdown] tags=["quiz"]
# **1. A 28 × 28 × 1 image goes through `Conv2D(8, 5)` and then `MaxPooling2D()`. What comes out?**
# - [ ] 14 × 14 × 8 | That would need `padding="same"`. A 5 by 5 filter has only 24 places to stand.
# - [x] 12 × 12 × 8 | The convolution gives 24 × 24 × 8, and pooling halves the height and width.
# - [ ] 12 × 12 × 4 | Pooling leaves the channels alone.

# %% [markdown] tags=["quiz"]
# **2. You double the height and width of the images. Which layer of `one_conv` gains parameters?**
# - [ ] The convolution | The same filters just slide further.
# - [x] The dense layer | It has a weight for every number that it is given, and now gets about four
#   times as many.
# - [ ] The pooling | It never has any.

# %% [markdown] tags=["quiz"]
# **3. Why put ReLU between layers?**
# - [ ] To make the outputs add up to 1 | That is softmax, at the very end.
# - [ ] To make the feature maps smaller | That is pooling.
# - [x] To make depth useful | Sums of sums are still just sums. Without it, ten layers could
#   do no more than one.

# %% [markdown]
# ## Recap
#
# - Softmax turns logits into probabilities.
# - A dense unit is a pattern fixed in place. A convolution slides a small filter everywhere, and so
#   needs few parameters.
# - ReLU makes depth useful, and pooling shrinks the maps.
# - A CNN repeats those steps, then flattens, and ends in a dense layer with softmax.
# - You can work out every shape and parameter count by hand, and `summary()` checks you.
#
# ## Next
#
# What did `fit` do? [03 · How does a network learn?](03_train.ipynb)

# %% tags=["results"]
from course_utils.runtime import record

record(
    scores=scores,
    same=same,
    parameters={m.name: m.count_params() for m in [dense, one_conv, tiny_vgg, deep]},
)
