# %% [markdown]
# # 08 · Transfer: cat or dog, from only 2,000 photos?
#
# Digits are small, centred and alike. A cat can be any colour, asleep, half hidden or in someone's
# arms. In 2007, telling cats from dogs was proposed as a test that only a human could pass. Today
# you will pass it with a laptop, in about a minute.
#
# **You will** feed photo files to a network, watch training from scratch fall short, borrow a
# network that has already learned to see, and export the result.
#
# **Time:** about an hour.

# %% tags=["parameters"]
profile = None  # "quick" does a little of everything, for tests
seed = 0  # another number gives other random choices
epochs = None  # for the network trained from scratch
source = "filtered"  # or "tfds", for all 23,000 photos of TensorFlow Datasets' cats_vs_dogs
backbone_name = None  # "efficientnet-b0", "resnet-18", "mobilenet-v3" or "dinov2-small"
data_dir = None  # a folder to search before any download
output_dir = None  # where results go; None is your course folder

# %%
from course_utils.runtime import start

run = start(profile, seed, data_dir, output_dir)
epochs = epochs or run.pick(full=8, quick=1)
backbone_name = backbone_name or run.pick(full="efficientnet-b0", quick="resnet-18")

# %% tags=["imports"]
import keras
import numpy as np
import tensorflow as tf
from keras import layers

from course_utils.backbones import cached_features, load_backbone
from course_utils.data.cats_dogs import find_cats_and_dogs
from course_utils.data.images import photo_pixels
from course_utils.data.photos import labels_of, read_photos
from course_utils.exercises import check
from course_utils.plots.images import show_channels, show_images
from course_utils.plots.training import show_bars, show_curves

# %% [markdown]
# ## Photos in folders
#
# The photos come from Petfinder.com, by way of Microsoft Research, and the first run downloads 68
# MB. If that fails, the lesson tells you what to do and carries on with drawn shapes, for which the
# scores in the text will not hold.
#
# Each class is a folder, and the folder's name is the label. `read_photos` opens every file, so
# that a damaged one cannot stop training half-way. The download has 2,000 photos for training, from
# which we take our validation set. Its other 1,000 are our test set.

# %% tags=["recipe"]
found = find_cats_and_dogs(source)
photos = read_photos(found.folder, need_test=True).at_most(run.pick(None, 60))
note = " (PRACTICE shapes, not photos)" if found.practice else ""
print(photos)

# %% tags=["photos"]
few = photos.at_most(12).train
names = [photos.classes[photo.label] for photo in few]
pictures = [photo_pixels(photo.path, 128) for photo in few]
show_images(pictures, names, title=f"Training photos{note}", columns=6)

# %% [markdown]
# Photos come in all sizes and a batch needs one, so `photo_pixels` squashes each to a square. A
# slightly fat cat is still a cat.
#
# ## From files to batches
#
# MNIST fitted in memory. Photos may not: 25,000 of them, at 224 pixels square in `float32`, take 15
# GB. So the pipeline holds only the *paths*, shuffles those, and opens each file when its turn
# comes. `map` applies a function to every item, and `tf.numpy_function` lets that be ordinary
# Python.


# %%
def photo_batches(part, size):
    def load(path, label):
        pixels = tf.numpy_function(lambda p: photo_pixels(p.decode(), size), [path], tf.uint8)
        return tf.ensure_shape(pixels, (size, size, 3)), label

    pairs = tf.data.Dataset.from_tensor_slices(([str(p.path) for p in part], labels_of(part)))
    pairs = pairs.shuffle(len(part)).map(load, num_parallel_calls=2)
    return pairs.batch(32).prefetch(2).with_options(run.data_options)


# %% [markdown]
# ## First, from scratch
#
# Here is a CNN like those you know, on photos of 64 by 64.

# %%
scratch = keras.Sequential([keras.Input((64, 64, 3)), layers.Rescaling(1 / 127.5, offset=-1)])
for filters in (16, 32, 64):
    scratch.add(layers.Conv2D(filters, 3, activation="relu"))
    scratch.add(layers.MaxPooling2D())
scratch.add(layers.Flatten())
scratch.add(layers.Dense(len(photos.classes), activation="softmax"))

scratch.compile(
    keras.optimizers.Adam(0.002), "sparse_categorical_crossentropy", metrics=["accuracy"]
)
training, validation = photo_batches(photos.train, 64), photo_batches(photos.validation, 64)
history = scratch.fit(training, validation_data=validation, epochs=epochs)

# %%
show_curves(history, title=f"From scratch{note}")
scores = {"from scratch": max(history.history["val_accuracy"])}

# %% [markdown]
# Even its best epoch is under 80%, where tossing a coin gives 50%. You know those parting curves
# from lesson 03. It has to discover edges, fur, eyes and ears from 1,700 photos, and memorising
# them is easier.
#
# ## Borrow a pair of eyes
#
# Edges, fur and eyes are the same in everybody's photos, so they need learning only once.
# **ImageNet** is a collection of 1.3 million photos in 1,000 classes, and many networks trained on
# it are free to download. Take off such a network's last layer, and what is left is a **backbone**:
# it turns a photo into **features**, numbers that describe what is in it. Reusing one is **transfer
# learning**.
#
# Ours is EfficientNet-B0, 21 MB from the Hugging Face model hub. `load_backbone` fetches it with
# the keras-hub library, in one call:
#
# ```python
# keras_hub.models.Backbone.from_preset("hf://timm/efficientnet_b0.ra_in1k")
# ```
#
# It also puts a `Rescaling` layer in front, since a backbone needs its pixels scaled just as they
# were when it trained.

# %% tags=["recipe"]
backbone = load_backbone(backbone_name, run.pick(full=None, quick=96))  # None: its own size
backbone.trainable = False
print(f"{backbone.count_params():,} parameters: {backbone.input_shape} to {backbone.output_shape}")

# %% [markdown]
# `trainable = False` **freezes** it: training will leave its weights alone. Let us see what it
# makes of a cat.

# %%
from PIL import Image
from skimage.data import chelsea

size = backbone.input_shape[1]
cat = np.array(Image.fromarray(chelsea()).resize((size, size)))
grid = backbone.predict(cat[None], verbose=0)[0]
liveliest = grid.mean(axis=(0, 1)).argsort()[::-1][:8]
show_images([cat], title="In")
show_channels(grid[..., liveliest], [f"no. {n}" for n in liveliest], title="Out: 8 of its maps")

# %% [markdown]
# It gives 1,280 maps of 7 by 7. Each marks where the network found one kind of thing. We care
# whether a thing is there, and not where, so we take the mean of each map. That is **global average
# pooling**.
#
# ### Exercise: pool by hand
#
# Turn an array of shape `(photos, rows, columns, maps)` into one of shape `(photos, maps)`.


# %% tags=["exercise"]
def pool(grids):
    # <solution>
    return grids.mean(axis=(1, 2))
    # </solution>


check("08.pool", pool)
# hint: The axes that you average over are the ones that disappear.
# hint: `mean` takes several at once, as in `axis=(0, 1)`. Which two are the rows and the columns?

# %% [markdown]
# ## Compute the features once
#
# A frozen backbone gives the same features for a photo every time, so running it in every epoch is
# waste. `cached_features` gives what `extractor.predict` would, but faster, by way of LiteRT. It
# also saves the results, so the second time it is instant.

# %% tags=["recipe"]
extractor = keras.Sequential([backbone, layers.GlobalAveragePooling2D()])
train_features = cached_features(extractor, photos.train)
val_features = cached_features(extractor, photos.validation)
print(train_features.shape)

# %% [markdown]
# Each photo is now a row of 1,280 numbers. We cannot draw 1,280 directions, but **principal
# component analysis** finds the two along which the photos differ most. It is not told the labels;
# we only use them for colour.

# %%
import matplotlib.pyplot as plt
import seaborn as sns
from sklearn.decomposition import PCA

x, y = PCA(2, random_state=seed).fit_transform(val_features).T
kinds = [photos.classes[photo.label] for photo in photos.validation]
axis = sns.scatterplot(x=x, y=y, hue=kinds, style=kinds)
axis.set(title=f"Each mark is a photo{note}", xlabel="first direction", ylabel="second direction")
plt.show()

# %% [markdown]
# Cats and dogs already lie apart, and we have trained nothing.
#
# ### Exercise: find a look-alike
#
# Similar photos have similar features, which is how searching by image works. Given a row of
# features for each photo, and the features of a new one, return the position of the nearest row.
# The distance between two rows is Pythagoras with more sides: subtract, square, add up, and take
# the root.


# %% tags=["exercise"]
def nearest(features, new):
    # <solution>
    return np.linalg.norm(features - new, axis=1).argmin()
    # </solution>


check("08.nearest", nearest)
# hint: `features - new` subtracts `new` from every row. You want the row for which that difference
#   is shortest.
# hint: `np.linalg.norm(..., axis=1)` gives each row's length, and `.argmin()` the position of the
#   least.

# %% [markdown]
# ## A new head
#
# All that is left is to draw the line between the two clouds. The layers that we add for that are
# the **head**, and one dense layer will do. It has a unit for each class, so the same code serves
# two classes or two hundred. (For two, you will also see a single unit with `"sigmoid"` and
# `"binary_crossentropy"`. It comes to the same thing.)
#
# The head's weights, which Keras calls its kernel, start at zero. `repeat` makes the pipeline
# endless, and `steps_per_epoch` stops it after 600 batches.

# %% tags=["recipe"]
head = keras.Sequential([keras.Input(train_features.shape[1:]), layers.Dropout(0.3)])
head.add(layers.Dense(len(photos.classes), activation="softmax", kernel_initializer="zeros"))
rows = tf.data.Dataset.from_tensor_slices((train_features, labels_of(photos.train)))
rows = rows.shuffle(len(rows)).repeat().batch(64).with_options(run.data_options)
rate = keras.optimizers.schedules.CosineDecay(0.003, 600)
head.compile(
    keras.optimizers.Adam(rate), "sparse_categorical_crossentropy", steps_per_execution=100
)
_ = head.fit(rows, steps_per_epoch=600, verbose=0)

# %%
val_answers = np.argmax(head(val_features, training=False), axis=1)
scores["frozen backbone"] = np.mean(val_answers == labels_of(photos.validation))
show_bars(scores, title=f"The same training photos{note}", label="validation accuracy")

# %% [markdown]
# Over 98%, and the head trained in about a second. In fairness, the backbone sees larger photos
# than our first network did. And ImageNet's classes include more than a hundred breeds of dog and
# several of cat, so it was well prepared. Lesson 10 tries it on your own subjects.
#
# ### Exercise: a head for five flowers
#
# Build a head that takes 1,280 features and tells five kinds of flower apart.

# %% tags=["exercise"]
# <solution>
flower_head = keras.Sequential([keras.Input((1280,)), layers.Dense(5, activation="softmax")])
# </solution>

check("08.flower_head", flower_head)
# hint: It needs an `Input` and one layer. A shape with one axis is written `(1280,)`.
# hint: The layer is `Dense`, with a unit for each class and the activation that gives
#   probabilities.

# %% [markdown]
# ## The test, once
#
# The validation set has chosen the backbone over the scratch network. Now the 1,000 untouched
# photos report.

# %% tags=["recipe"]
test_labels = labels_of(photos.test)
probabilities = head(cached_features(extractor, photos.test), training=False).numpy()
right = probabilities.argmax(axis=1) == test_labels

# %%
from scipy.stats import binomtest

low, high = binomtest(right.sum(), len(right)).proportion_ci(method="wilson")
summary = f"{right.mean():.1%} of {len(right):,} right (between {low:.1%} and {high:.1%}){note}"
print(summary)

# %% tags=["photos"]
worst = probabilities[np.arange(len(right)), test_labels].argsort()[:6]
captions = [
    f"{photos.classes[test_labels[i]]}: {probabilities[i, test_labels[i]]:.0%}" for i in worst
]
pictures = [photo_pixels(photos.test[i].path, 160) for i in worst]
show_images(pictures, captions, title=f"Least probability for the true label{note}", columns=6)

# %% [markdown]
# At least 99 in 100. Look at the hardest photos, and ask what makes each one hard.
#
# ## Export it
#
# Join the two parts into one model from pixels to probabilities, and convert it. As lesson 06
# taught, we then run the file and compare it with Keras.

# %%
from course_utils.export.convert import to_tflite
from course_utils.export.litert import LiteModel

model = keras.Sequential([keras.Input((size, size, 3)), extractor, head])
tflite = to_tflite(model, "float16")
trial = np.array([photo_pixels(photo.path, size) for photo in photos.validation[::5]])
by_keras, by_litert = model.predict(trial, verbose=0), LiteModel(tflite).predict(trial)
gap = np.abs(by_keras - by_litert).max()
print(f"{len(tflite) / 1e6:.1f} MB. Largest difference on {len(trial)} photos: {gap:.4f}{note}")

# %%
from course_utils.export.bundle import save_bundle

assert gap < 0.1, "The exported file disagrees with Keras, so it is not saved."
name = "practice-shapes" if found.practice else "cats-vs-dogs"
split = {"split.json": photos.split_json()}
bundle = save_bundle(name, model, tflite, photos.classes, {"test_accuracy": right.mean()}, split)

# %%
from course_utils.export.classifier import Classifier

verdict = Classifier(bundle).classify(Image.fromarray(chelsea()))
show_images(
    [chelsea()], [f"{verdict.label}: {verdict.confidence:.1%}"], title=f"The exported file{note}"
)

# %% [markdown]
# It knows a cat. Try your own pet, in a terminal: `course predict --model cats-vs-dogs photo.jpg`.
# Or point your camera at it with `course app --model cats-vs-dogs`.
#
# ## Quiz

# %% [markdown] tags=["quiz"]
# **1. Why does the backbone beat the network that we trained from scratch?**
# - [x] It has seen more | It learned from over a million photos, and ours from 1,700.
# - [ ] It has more parameters | With random weights, a larger network would only overfit sooner.
# - [ ] It had seen our test photos | It trained on ImageNet, a different collection.

# %% [markdown] tags=["quiz"]
# **2. When can you not compute the features just once?**
# - [ ] When there are more than two classes | Only the head knows about classes.
# - [x] When the backbone is learning | Then the features change with every step.
#   The same goes for photos that are augmented afresh each epoch.
# - [ ] When you try a second head | That is where saved features pay most.

# %% [markdown] tags=["quiz"]
# **3. You show the exported model a horse. What does it say?**
# - [ ] "Horse", because ImageNet has horses | We took off the layer that knew that name.
# - [ ] 50% for each | It might, but nothing makes it.
# - [x] "Cats" or "dogs", perhaps confidently | Softmax shares everything among the classes that it
#   has, as in lesson 04.

# %% [markdown]
# ## Recap
#
# - For photos, keep paths in the pipeline and open files late.
# - With a few thousand photos, do not start from scratch. Freeze a pretrained backbone and train a
#   head.
# - Features from a frozen backbone need computing only once.
# - Give the backbone pixels scaled as it expects, and check the exported file.
#
# ## Next
#
# Would it do better still if the backbone could learn too? [09 · When is it worth
# unfreezing?](09_fine_tune.ipynb)

# %% tags=["results"]
from course_utils.runtime import record

record(
    practice=found.practice,
    sizes=[len(part) for part in photos.parts.values()],
    grid=grid.shape,
    scores=scores,
    test_accuracy=right.mean(),
    gap=gap,
    cat=verdict.label,
    summary=summary,
)
