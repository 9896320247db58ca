# %% [markdown]
# # 10 · Your photos: from a folder to an app
#
# What would you like your phone to recognise? Your houseplants, the birds at the feeder, which bin
# a thing goes in? This lesson takes any folder of labelled photos, and gives you back an app.
#
# **You will** check a real collection of photos, train on it, get an honest score from few photos,
# hunt for wrong labels, see where the model looks, and export it.
#
# **Time:** about 45 minutes, and the time to take your photos.
#
# ## Collect your photos
#
# Make a folder for each class, with ten photos or more in each. Thirty is better, and the classes
# need not be the same size. A zip of the folder works too.
#
# ```
# my plants/
#     basil/   IMG_0001.jpg  IMG_0002.HEIC ...
#     mint/    ...
# ```
#
# Vary everything that should *not* matter: the background, the light, the distance. If all your
# basil is in the kitchen and all your mint in the garden, you will get a kitchen detector.
#
# Set `photos` below to the folder's path. In Colab, set it to `"upload"` to be asked for a zip, or
# to `"drive:my plants"` for a folder on your Google Drive. If you leave it, we use the cats and
# dogs of lesson 08. Your files are only read, never changed.

# %% tags=["parameters"]
profile = None  # "quick" does a little of everything, for tests
seed = 0  # another number gives other random choices
photos = None  # a folder or a zip, such as "~/Pictures/my plants"
backbone_name = None  # "dinov2-small", "efficientnet-b0", "resnet-18" or "mobilenet-v3"
data_dir = None  # a folder to search before any download
output_dir = None  # where results go; None is your course folder

# %%
from course_utils.runtime import start

run = start(profile, seed, data_dir, output_dir)
backbone_name = backbone_name or run.pick(full="dinov2-small", quick="resnet-18")

# %% tags=["imports"]
import keras
import numpy as np
import tensorflow as tf
from keras import layers

from course_utils.backbones import cached_features, load_backbone
from course_utils.data.cats_dogs import Found, find_cats_and_dogs
from course_utils.data.images import photo_pixels
from course_utils.data.photos import labels_of, read_photos
from course_utils.exercises import check
from course_utils.plots.images import show_heat, show_images
from course_utils.plots.style import allow_names
from course_utils.plots.training import show_confusion
from course_utils.runtime import colab

# %% [markdown]
# ## What is in the folder?
#
# Real folders are untidy. `read_photos` names and skips damaged files, turns sideways photos
# upright, and looks for copies, since one photo in both training and test would be a leak. The
# split is **stratified**: each class is shared out in the same proportions. It is also saved with
# your model, so a photo stays in its set when you add more.

# %%
found = Found(colab.locate(photos), practice=False) if photos else find_cats_and_dogs()
is_yours = photos or not (run.output / "models" / "my-photos").exists()  # never push yours aside
name = "practice-shapes" if found.practice else "my-photos" if is_yours else "example-photos"
note = " (PRACTICE shapes, not photos)" if found.practice else ""
earlier_split = run.output / "models" / name / "split.json"
album = read_photos(found.folder, known_split=earlier_split, need_test=True)
album = album.at_most(run.pick(None, 60))
classes = album.classes
allow_names(classes)
print(album)

# %% tags=["photos"]
few = sorted(album.at_most(min(6 * len(classes), 30)).train, key=lambda photo: photo.label)
pictures = [photo_pixels(photo.path, 128) for photo in few]
captions = [classes[photo.label] for photo in few]
show_images(pictures, captions, title=f"Some of each class{note}", columns=6)

# %% [markdown]
# Read that report before you go on. Are the classes and the counts what you expected?
#
# ## Features, and a head
#
# The recipe is that of lesson 08, with another backbone. **DINOv2** is a **transformer**: it cuts a
# photo into patches, and lets each patch draw on all the others. It learned from 142 million photos
# with no labels, so it is tied to nobody's list of classes, and suits unusual subjects. The first
# run downloads 88 MB. `"dynamic"` runs it quantised, as in lesson 06, for speed.

# %% tags=["recipe"]
backbone = load_backbone(backbone_name, run.pick(full=None, quick=96))
extractor = keras.Sequential([backbone, layers.GlobalAveragePooling2D()])
everything = album.train + album.validation + album.test
features, labels = cached_features(extractor, everything, "dynamic"), labels_of(everything)
print(features.shape)

# %% [markdown]
# If you have 200 photos of basil and 10 of mint, a head can do well by ignoring mint. **Class
# weights** stop that: each photo of a rare class counts for more in the loss.


# %% [markdown]
# ### Exercise: weigh the classes
#
# Given the labels,
# return a dictionary from each class to its weight, so that all classes count the same in total,
# and the average photo has a weight of 1.


# %% tags=["exercise"]
def class_weights(labels):
    counts = np.bincount(labels)
    # <solution>
    return {label: len(labels) / (len(counts) * count) for label, count in enumerate(counts)}
    # </solution>


check("10.class_weights", class_weights)
# hint: With 100 photos in 4 classes, the weights of each class's photos should add up to 25.
# hint: A class's share is `len(labels) / len(counts)`. Divide it among that class's photos.

# %% [markdown]
# `fit` takes such a dictionary as `class_weight=`. In a pipeline, it also takes a third item in
# each row as that photo's weight, which is how we do it here.


# %% tags=["recipe"]
def train_head(features, labels):
    counts = np.bincount(labels, minlength=len(classes))
    weights = (len(labels) / (len(classes) * counts[labels])).astype("float32")
    rows = tf.data.Dataset.from_tensor_slices((features, labels, weights)).shuffle(len(labels))
    rows = rows.repeat().batch(64).with_options(run.data_options)

    # Centre and shrink the features, so that one learning rate suits any backbone.
    variance = np.full(features.shape[1], features.var(axis=0).mean())
    centre = layers.Normalization(mean=features.mean(axis=0), variance=variance)
    head = keras.Sequential([keras.Input(features.shape[1:]), centre, layers.Dropout(0.3)])
    head.add(layers.Dense(len(classes), activation="softmax", kernel_initializer="zeros"))
    steps = 100 * max(3, len(labels) // 640)
    optimizer = keras.optimizers.Adam(keras.optimizers.schedules.CosineDecay(0.002, steps))
    head.compile(optimizer, "sparse_categorical_crossentropy", steps_per_execution=100)
    head.fit(rows, steps_per_epoch=steps, verbose=0)
    return head


# %%
head = train_head(features[: len(album.train)], labels[: len(album.train)])

# %% [markdown]
# ## How good is it?

# %%
from scipy.stats import binomtest


def with_interval(right):
    low, high = binomtest(right.sum(), len(right)).proportion_ci(method="wilson")
    return f"{right.mean():.1%} of {len(right):,} (between {low:.1%} and {high:.1%}){note}"


test = slice(len(everything) - len(album.test), None)
test_right = np.argmax(head(features[test], training=False), axis=1) == labels[test]
print("Test set:", with_interval(test_right))

# %% [markdown]
# With a small folder, that interval is very wide: even 6 right out of 6 only shows that you are
# above 60%. **Cross-validation** gets more from the same photos. Deal them into five **folds**.
# Train a head on four and test it on the fifth, five times over. Every photo is then tested once,
# by a head that never saw it. (Once you change photos or backbone because of these scores, they
# flatter you a little. For a final figure, test on new photos.)

# %% tags=["recipe"]
folds = album.folds(everything, 5)  # a fold for each photo; copies share one
held_out = np.zeros((len(labels), len(classes)))
for fold in np.unique(folds):
    judge = train_head(features[folds != fold], labels[folds != fold])
    held_out[folds == fold] = judge(features[folds == fold], training=False)
answers = held_out.argmax(axis=1)

# %%
print("Five folds:", with_interval(answers == labels))
confusion = np.zeros((len(classes), len(classes)), int)
np.add.at(confusion, (labels, answers), 1)
show_confusion(confusion, classes, title=f"Five folds{note}")

# %% [markdown]
# On the cats and dogs, both scores are about 99%. On yours, look for a pair of classes that get
# mixed up: those are the ones that need more photos.
#
# ## Mistakes, yours and the model's
#
# Here are the photos whose label the model found hardest to believe.

# %% tags=["photos"]
belief = held_out[np.arange(len(labels)), labels]
worst = belief.argsort()[:8]
captions = [f"filed as {classes[labels[i]]}\nmodel: {classes[answers[i]]}" for i in worst]
pictures = [photo_pixels(everything[i].path, 160) for i in worst]
show_images(pictures, captions, title=f"The worst answers{note}", columns=4)

# %% [markdown]
# When a model that never saw a photo is *sure* that it belongs elsewhere, the fault is often in the
# label. These are the files to check. If one is misfiled, move it and run the lesson again. Do not
# delete photos merely for being hard: that raises the score and not the model.

# %%
suspects = [i for i in belief.argsort() if belief[i] < 0.1 and held_out[i].max() > 0.8]
print(f"Likely wrong labels: {len(suspects)}")
for i in suspects[:20]:
    print(f"  {everything[i].name} looks like {classes[answers[i]]} ({held_out[i].max():.0%})")

# %% [markdown]
# ### Exercise: find the copies
#
# `read_photos` catches copies of a photo, but not two shots taken a second apart, and those flatter
# a score too. Their features point in almost the same direction. Here each row of `features` is
# scaled so that its squares add up to 1. `features @ features.T` multiplies every pair of rows item
# by item and adds up, which gives their similarity: 1 for identical rows. Return the pairs `(i,
# j)`, with `i < j`, whose similarity is above `threshold`.


# %% tags=["exercise"]
def near_copies(features, threshold):
    similarity = features @ features.T
    # <solution>
    return [(i, j) for i, j in np.argwhere(similarity > threshold) if i < j]
    # </solution>


check("10.near_copies", near_copies)
# hint: `np.argwhere(similarity > threshold)` lists the row and column of every high value.
# hint: That includes each photo with itself, and each pair twice. Keeping only `i < j` drops both.

# %% [markdown]
# ## Where is it looking?
#
# A model can be right for the wrong reason, like our kitchen detector. **Grad-CAM** shows which
# parts of a photo counted. The gradient says how much each of the backbone's maps raises the
# winning class's score. Add up the maps with those weights, and you have one map of the evidence.


# %%
def grad_cam(pixels):
    grids = tf.constant(backbone.predict(pixels, verbose=0))
    with tf.GradientTape() as tape:
        tape.watch(grids)
        centred = head.layers[0](tf.reduce_mean(grids, axis=(1, 2)))
        scores = centred @ head.layers[-1].kernel  # before softmax, which flattens gradients
        lead = tf.reduce_max(scores, axis=1) - tf.reduce_mean(scores, axis=1)
    importance = tf.reduce_mean(tape.gradient(lead, grids), axis=(1, 2), keepdims=True)
    evidence = tf.reduce_sum(importance * grids, axis=3).numpy()
    evidence -= evidence.min(axis=(1, 2), keepdims=True)
    return evidence / (evidence.max(axis=(1, 2), keepdims=True) + 1e-9)


# %% tags=["photos"]
size = backbone.input_shape[1]
chosen = album.at_most(6).test
pixels = np.array([photo_pixels(photo.path, size) for photo in chosen])
captions = [classes[photo.label] for photo in chosen]
show_heat(pixels, grad_cam(pixels), captions, title=f"Bright parts counted most{note}")

# %% [markdown]
# The bright parts should be on the subject. If they are on the table, the wall or your hand, take
# more varied photos. As a control, here is a picture made of two: a cat and a cup of coffee.

# %%
from PIL import Image
from skimage.data import chelsea, coffee

pair = np.hstack([chelsea()[:, 90:390], coffee()[50:350, 150:450]])
pairs = np.array([Image.fromarray(p).resize((size, size)) for p in (pair, pair[:, ::-1])])
heat = grad_cam(pairs)
show_heat(pairs, heat, ["cat on the left", "cat on the right"], title="Does the evidence follow?")

# %% [markdown]
# For the cats-and-dogs model, the evidence follows the cat.
#
# ### Exercise: test the explanation
#
# If a region really matters, hiding it should change the answer. Return a copy of `image` in which
# the square of `side` pixels, with its top left corner at `row` and `column`, is mid-grey (128).
# Afterwards, paint over parts of `pairs[0]`, and see what `grad_cam` makes of it.


# %% tags=["exercise"]
def cover(image, row, column, side):
    # <solution>
    covered = image.copy()
    covered[row : row + side, column : column + side] = 128
    return covered
    # </solution>


check("10.cover", cover)
# hint: Start with `image.copy()`, or you will paint on the original.
# hint: You can assign one number to a whole slice: `covered[a:b, c:d] = 128`.

# %% [markdown]
# ## The smallest file that keeps the accuracy
#
# We try the kinds of file from smallest to largest, and take the first that does as well as Keras,
# give or take one in a hundred. The trial is on 150 validation photos, topped up with training ones
# if you have fewer.

# %%
from course_utils.export.convert import to_tflite
from course_utils.export.litert import LiteModel

model = keras.Sequential([keras.Input((size, size, 3)), extractor, head])
trial = (album.at_most(150).validation + album.at_most(150).train)[:150]
trial_pixels = np.array([photo_pixels(photo.path, size) for photo in trial])
in_keras = np.mean(model.predict(trial_pixels, 8, verbose=0).argmax(axis=1) == labels_of(trial))

# %%
for precision in ("dynamic", "float16", "float"):
    tflite = to_tflite(model, precision)
    by_file = LiteModel(tflite, threads=2).predict(trial_pixels).argmax(axis=1)
    in_file = np.mean(by_file == labels_of(trial))
    print(f"{precision}: {len(tflite) / 1e6:.1f} MB, {in_file:.1%} against {in_keras:.1%}{note}")
    if in_file >= in_keras - 0.01:
        break

# %%
from course_utils.export.bundle import save_bundle

scores = {"test_accuracy": test_right.mean(), "five_fold_accuracy": np.mean(answers == labels)}
bundle = save_bundle(name, model, tflite, classes, scores, {"split.json": album.split_json()})

# %% [markdown]
# ## Your app
#
# It is the app of lesson 07 with your model inside, and it goes on a phone in the same way. From a
# terminal, `course app --model my-photos` serves it, and `course run 10 -p photos FOLDER` repeats
# this whole lesson when you have more photos.

# %% tags=["live"]
from course_utils.export.app import show_app, write_app

app = write_app(bundle, run.output / f"{name}-app")
show_app(app)

# %%
colab.download(app)

# %% [markdown]
# If the file is too large for your liking, set `backbone_name` to `"mobilenet-v3"`. It is a tenth
# of the size or less, and the scores above will tell you what that costs.
#
# ## Quiz

# %% [markdown] tags=["quiz"]
# **1. You took 30 photos of each plant in one burst, and the score is 100%. What does it show?**
# - [ ] The app will work well | It has only been tested on near-copies of what it trained on.
# - [x] Very little | Take some more on another day, in another place, and test on those.
# - [ ] It needs class weights | The classes are already the same size.

# %% [markdown] tags=["quiz"]
# **2. Why look for wrong labels with the five folds, and not with the final head?**
# - [ ] The final head gives no probabilities | It does: it ends in softmax, like the others.
# - [x] The final head has seen them | It was trained to agree with the labels, wrong ones too. Each
#   fold's head is judging photos that it never saw.
# - [ ] Five heads are more accurate than one | Each photo is still judged by only one.

# %% [markdown] tags=["quiz"]
# **3. Your app calls everything a plant, even your shoe. What is the simplest cure?**
# - [ ] Train for longer | It has no other answer to give, however well trained.
# - [x] Add a class of other things | Fill a folder with shoes, walls and hands, and it can say
#   "none of these".
# - [ ] Export as float32 | Quantisation is not the cause.

# %% [markdown]
# ## Recap
#
# - Most of the work is in the photos: vary what should not matter, and check what was found.
# - With few photos, cross-validate, and quote the interval.
# - Confident disagreement points to wrong labels, and Grad-CAM to wrong reasons.
# - Export the smallest file that you have scored.
#
# ## Next
#
# You have gone from nothing to your own app. One question is left: [11 · What if it no longer fits
# on one computer?](11_scale.ipynb)

# %% tags=["results"]
from course_utils.runtime import paths, record

half = heat.shape[2] // 2
record(
    practice=found.practice,
    scores=scores,
    export=[in_keras, in_file],
    left_minus_right=heat[:, :, :half].mean(axis=(1, 2)) - heat[:, :, half:].mean(axis=(1, 2)),
    summary=f"{album}\nTest set: {with_interval(test_right)}\n"
    f"Five folds: {with_interval(answers == labels)}\n"
    f"Model: {paths.shown(bundle.folder)}\nApp: {paths.shown(app)}",
)
