# %% [markdown]
# # 08 · Transfer: cat or dog, from only 2,000 photos?
#
# Digits are small, centred and alike. A cat can be any colour, asleep, half hidden or in someone's
# arms. In 2007, telling cats from dogs was proposed as a test that only a human could pass. Today
# you will pass it with a laptop, in about a minute.
#
# **You will** watch training from scratch fall short, borrow a network that has already learned to
# see, and export a model that can also say "none of these".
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
epochs = epochs or run.pick(full=12, quick=1)
backbone_name = backbone_name or run.pick(full="efficientnet-b0", quick="resnet-18")
limit = run.pick(full=None, quick=60)  # photos in each split; None is all of them
size = run.pick(full=None, quick=96)  # of the photos; None is the backbone's own size

# %% tags=["imports"]
import keras
import numpy as np
from keras import layers

from course_utils.backbones import BACKBONES, cached_features, load_backbone
from course_utils.backbones.doubt import add_doubt
from course_utils.backbones.exporting import export_photo_model
from course_utils.data import hand_signs
from course_utils.data.cats_dogs import find_cats_and_dogs
from course_utils.data.images import photo_pixels
from course_utils.data.photos import labels_of, read_photos
from course_utils.exercises import check
from course_utils.export.litert import LiteModel
from course_utils.plots.diagrams import show_diagram
from course_utils.plots.images import show_channels, show_images
from course_utils.plots.training import live_curves, show_bars, show_curves

# %% [markdown]
# ## Photos in folders
#
# The photos come from Petfinder.com, by way of Microsoft Research, and the first run downloads 68
# MB. If that fails, the next cell says so, and the lesson goes on with photos of hand signs. Your
# scores and your model's name will then differ from those in the text.
#
# Each class is a folder, and the folder's name is the label. `read_photos` opens every file, so
# that a damaged one cannot stop training half-way. The download has 2,000 photos for training, from
# which we take our validation set. Its other 1,000, in a folder named `validation`, are our test
# set.

# %% tags=["recipe"]
found = find_cats_and_dogs(source)
photos = read_photos(found.folder, need_test=True).at_most(limit)
train_labels, val_labels = labels_of(photos.train), labels_of(photos.validation)
print(photos)

# %% tags=["photos"]
few = photos.at_most(12).train
names = [photos.classes[photo.label] for photo in few]
pictures = [photo_pixels(photo.path, 128) for photo in few]
show_images(pictures, names, title="Training photos", columns=6)

# %% [markdown]
# Photos come in all sizes and a batch needs one, so `photo_pixels` squashes each to a square. A
# slightly fat cat is still a cat.
#
# ## First, from scratch
#
# Training **from scratch** means starting from random weights, as we always have. Here is a CNN
# like those you know, on photos of 64 by 64.

# %%
train_images = np.array([photo_pixels(photo.path, 64) for photo in photos.train])
val_images = np.array([photo_pixels(photo.path, 64) for photo in photos.validation])

# %%
scratch = keras.Sequential([keras.Input((64, 64, 3)), layers.Rescaling(1 / 127.5, offset=-1)])
for filters in (16, 32, 64):
    scratch.add(layers.Conv2D(filters, 3, activation="relu"))
    scratch.add(layers.MaxPooling2D())
scratch.add(layers.Flatten())
scratch.add(layers.Dense(len(photos.classes), activation="softmax"))

# %%
scratch.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
history = scratch.fit(
    train_images,
    train_labels,
    validation_data=(val_images, val_labels),
    epochs=epochs,
    callbacks=[live_curves("From scratch")],
    verbose=0,
)
scores = {"from scratch": max(history.history["val_accuracy"])}

# %% [markdown]
# On the validation set, even its best epoch is under 80%, and guessing gives 50%. The training
# curve pulls away from the validation curve, so it is overfitting. It has to discover edges, fur,
# eyes and ears from 1,700 photos, and memorising them is easier.
#
# ## Borrow a pair of eyes
#
# Edges, fur and eyes are the same in everybody's photos, so they need learning only once.
# **ImageNet** is a collection of 1.3 million photos in 1,000 classes, and many networks trained on
# it are free to download. Take off such a network's last layer, and what is left is a **backbone**:
# it turns a photo into **features**, numbers that describe what is in it. Reusing one is **transfer
# learning**. The new layers that we put on top are the **head**.

# %%
show_diagram("backbone")

# %% [markdown]
# Only the head will learn from our photos.
#
# Our backbone is EfficientNet-B0, 21 MB from the Hugging Face model hub. `load_backbone`
# fetches it with the keras-hub library, in one call:
#
# ```python
# keras_hub.models.Backbone.from_preset("hf://timm/efficientnet_b0.ra_in1k")
# ```
#
# It also puts a `Rescaling` layer in front, since a backbone needs its pixels scaled just as they
# were when it trained.

# %% tags=["recipe"]
backbone = load_backbone(backbone_name, size)
backbone.trainable = False
side = backbone.input_shape[1]
print(f"{backbone.count_params():,} parameters: {backbone.input_shape} to {backbone.output_shape}")

# %% [markdown]
# `trainable = False` **freezes** it: training will leave its weights alone. Let us give it a photo
# of a cat.

# %%
from PIL import Image
from skimage.data import chelsea, coffee

cat = np.array(Image.fromarray(chelsea()).resize((side, side)))
show_images([cat], title="In", size=1.5)

# %%
grid = backbone.predict(cat[None], verbose=0)[0]
strongest = grid.mean(axis=(0, 1)).argsort()[::-1][:8]
show_channels(grid[..., strongest], [f"no. {n}" for n in strongest], title="Out: 8 of its maps")

# %% [markdown]
# It gives 1,280 maps of 7 by 7. Each marks, in red, where the network found one kind of thing. We
# care whether a thing is there, and not where, so we take the mean of each map. That is **global
# average pooling**.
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
# The backbone and the pooling together are our **extractor**: a photo goes in, and its features
# come out. It is frozen, so it gives the same features every time, and running it in every epoch
# would waste time. `cached_features` gives what `extractor.predict` would, but faster: it runs a
# LiteRT copy, quantised as in lesson 06. It also saves the results, so the second time is instant.

# %% tags=["recipe"]
extractor = keras.Sequential([backbone, layers.GlobalAveragePooling2D()])
precision = BACKBONES[backbone_name].precision  # the kind of quantisation that suits it
train_features = cached_features(extractor, photos.train, precision)
val_features = cached_features(extractor, photos.validation, precision)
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

# %%
kinds = [photos.classes[label] for label in val_labels]
axis = sns.scatterplot(x=x, y=y, hue=kinds, style=kinds)
axis.set(title="Each mark is a photo", xlabel="first direction", ylabel="second direction")
axis.legend(loc="upper left", bbox_to_anchor=(1, 1))
plt.show()

# %% [markdown]
# Cats and dogs already lie apart, and we have trained nothing.
#
# ### Exercise: find a look-alike
#
# Similar photos have similar features, which is how searching by image works. Given a row of
# features for each photo, and the features of a new one, return the position of the nearest row.
# The distance between two rows is found like this: subtract, square, add up, and take the square
# root.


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
# All that is left is to draw the line between the two clouds, and one dense layer can do that. It
# has a unit for each class, so the same code serves two classes or two hundred. (For two, you will
# also see a single unit with `"sigmoid"` and `"binary_crossentropy"`. The result is the same.)

# %% tags=["recipe"]
head = keras.Sequential([keras.Input(train_features.shape[1:]), layers.Dropout(0.3)])
head.add(layers.Dense(len(photos.classes), activation="softmax"))
head.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])

# %% tags=["recipe"]
history = head.fit(
    train_features, train_labels, validation_data=(val_features, val_labels), epochs=10, verbose=0
)

# %%
show_curves(history, title="A head on a frozen backbone")

# %% [markdown]
# Compare these curves with the first pair. One epoch already beats all the training from scratch,
# and the two curves stay close together.

# %%
scores["frozen backbone"] = history.history["val_accuracy"][-1]
show_bars(scores, title="The same training photos", label="validation accuracy")

# %% [markdown]
# Over 98%, and the head trained in seconds. In fairness, the backbone sees larger photos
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
# ## A model that can say "none of these"
#
# Softmax shares 100% among the classes that it has, so this head must call *everything* a cat or a
# dog. Show it a cup of coffee:

# %%
cup = np.array(Image.fromarray(coffee()).resize((side, side)))
guess = head.predict(extractor.predict(cup[None], verbose=0), verbose=0)[0]
caption = f"{photos.classes[guess.argmax()]}: {guess.max():.0%}"
show_images([cup], [caption], title="The head alone", size=1.5)

# %% [markdown]
# Before other people use the model, `add_doubt` makes two changes. It turns all the probabilities
# down to 0 for a photo whose features are far from those of the training photos. And it
# **calibrates** them on the validation set, so that answers given with 90% are right about 90% of
# the time. Lesson 10 shows how both work.
#
# Then `export_photo_model` joins the extractor and the head into one `.tflite` file, from pixels to
# probabilities, with the class names inside.

# %% tags=["recipe"]
careful_head = add_doubt(head, (train_features, train_labels), (val_features, val_labels))
model, tflite = export_photo_model(extractor, careful_head, photos.classes, precision)
print(f"{len(tflite) / 1e6:.1f} MB")

# %% [markdown]
# ## The test, once
#
# The validation set has chosen the backbone over the scratch network. Now we use the 1,000
# untouched photos. We give them to the exported file, since that is what people will run.

# %% tags=["recipe"]
test_labels = labels_of(photos.test)
test_images = (photo_pixels(photo.path, side) for photo in photos.test)  # opened one at a time
probabilities = LiteModel(tflite, threads=2).predict(test_images)
for_true_label = probabilities[np.arange(len(test_labels)), test_labels]
right = (probabilities.argmax(axis=1) == test_labels) & (for_true_label > 0)  # 0 is a refusal

# %%
from scipy.stats import binomtest

low, high = binomtest(right.sum(), len(right)).proportion_ci(method="wilson")
summary = f"{found.name}: {right.mean():.1%} of {len(right):,} right ({low:.1%} to {high:.1%})"
print(summary)

# %% [markdown]
# Its best guess is right for about 99 photos in 100. The numbers in brackets are lesson 04's
# interval. Doubt has a price, though. When the probabilities add up to less than a half, the app
# says "none of these", even to a real pet.

# %%
answered = probabilities.sum(axis=1) >= 0.5
confidence = probabilities[answered].max(axis=1).mean()
print(f"It answers {answered.mean():.1%} of the test photos.")
print(f"On those it is {confidence:.1%} sure on average, and {right[answered].mean():.1%} right.")

# %% [markdown]
# It answers more than 95% of them, and it is about as sure as it is right. When you run the next
# cell, it shows the hardest photos: those that it refused or got wrong. Each caption gives the true
# label, and the probability that the model gave it. What makes each one hard? Even a clear photo
# can be refused, if few training photos are like it.

# %% tags=["photos"]
worst = for_true_label.argsort()[:6]
captions = [f"{photos.classes[test_labels[i]]}: {for_true_label[i]:.0%}" for i in worst]
pictures = [photo_pixels(photos.test[i].path, 160) for i in worst]
show_images(pictures, captions, title="Least probability for the true label")

# %% [markdown]
# Save it as a bundle, and try the saved file on the cat and the cup.

# %%
from course_utils.export.bundle import save_bundle

report, split = {"test_accuracy": right.mean()}, {"split.json": photos.split_json()}
bundle = save_bundle(found.name, model, tflite, photos.classes, report, split)

# %%
from course_utils.export.classifier import Classifier

verdicts = [Classifier(bundle).classify(Image.fromarray(image)) for image in (cat, cup)]
said = [verdict.label or verdict.withheld for verdict in verdicts]
show_images([cat, cup], said, title="The exported file", size=1.5)

# %% [markdown]
# It knows a cat, and it refuses the cup. Try your own pet, in a terminal:
# `course predict --model cats-vs-dogs photo.jpg`. Or point your camera at it with
# `course app --model cats-vs-dogs`.
#
# ## Your turn: read hand signs with a frozen backbone
#
# The cell loads 600 photos of a hand signing 0 to 9, and a small backbone, ResNet-18. Make two
# models. `sign_extractor` turns a photo into one row of features, and stays frozen. `sign_head` is
# trained on those rows. These photos are already arrays, so get the rows with `predict`, not with
# `cached_features`.
#
# **The pass mark is 77%**, on the hands of other people. Think before you pool: for a sign, does it
# matter *where* in the photo a finger is?

# %% tags=["exercise", "task"]
(signs, sign_labels), (val_signs, val_sign_labels) = hand_signs.train_and_validation(64)
signs, sign_labels = signs[:600], sign_labels[:600]
resnet = load_backbone("resnet-18", 64)

# <solution>
sign_extractor = keras.Sequential([resnet, layers.Flatten()])
sign_features = sign_extractor.predict(signs, verbose=0)

sign_head = keras.Sequential([keras.Input(sign_features.shape[1:]), layers.Dropout(0.3)])
sign_head.add(layers.Dense(10, activation="softmax"))
sign_head.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
sign_head.fit(sign_features, sign_labels, epochs=20, verbose=0)
# </solution>

check("08.sign_head", sign_extractor, sign_head)
# hint: Follow the lesson: an extractor, its features for `signs`, a head with ten units, `compile`
#   and `fit`. The backbone scales the pixels itself.
# hint: Pooling forgets where things are. End the extractor with `layers.Flatten()` to keep its
#   whole grid, and train the head for about 20 epochs.

# %% [markdown]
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
# - [ ] 50% for each | Softmax need not share it equally. It can be sure and wrong.
# - [x] Probably "none of these" | Its features are far from those of our pets. A close relative,
#   such as a wolf, may still pass as a dog.

# %% [markdown]
# ## Recap
#
# - With a few thousand photos, do not start from scratch. Freeze a pretrained backbone and train a
#   head.
# - Features from a frozen backbone need computing only once.
# - Give the backbone pixels scaled as it expects, and test the exported file.
# - Softmax cannot say "none of these". Features far from the training photos can.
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
    scratch=scratch.history.history,
    head=history.history,
    answered=answered.mean(),
    overconfidence=confidence - right[answered].mean(),
    said=said,
    summary=summary,
)
