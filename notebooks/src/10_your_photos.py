# %% [markdown]
# # 10 · Your photos: from a folder to an app
#
# What would you like your phone to recognise? Your houseplants, the birds at the feeder, which bin
# a thing goes in? This lesson takes any folder of labelled photos, and gives you back an app.
#
# **You will** get a score that you can trust, choose the best model for your photos, hunt for wrong
# labels, and teach the model to say "none of these".
#
# **Time:** about 90 minutes, and the time to take your photos.
#
# ## Collect your photos
#
# Make a folder for each class, with ten photos or more in each. Thirty is better. A zip, a table of
# labels or a Teachable Machine project works too.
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
# Set `photos` below to the folder's path. On Windows, put an `r` before the quotes, as in
# `r"C:\Users\me\plants"`. In Colab, use `"upload"` for a zip, or `"drive:my plants"`. If you leave
# it, we use the course's hand signs. Your files are only read, never changed.

# %% tags=["parameters"]
profile = None  # "quick" does a little of everything, for tests
seed = 0  # another number gives other random choices
photos = None  # a folder or an archive, such as "~/Pictures/my plants"
name = None  # such as "plants": each name keeps its own model and app
backbone_name = None  # None: choose. Or "mobilenet-v3", "dinov2-small", "efficientnet-b0", ...
data_dir = None  # a folder to search before any download
output_dir = None  # where results go; None is your course folder

# %%
from course_utils.runtime import start

run = start(profile, seed, data_dir, output_dir)
name = str(name or ("my-photos" if photos else "example-photos"))
backbone_names = run.pick(full=["mobilenet-v3", "dinov2-small"], quick=["resnet-18"])
backbone_names = [backbone_name] if backbone_name else backbone_names
limit, image_size = run.pick(full=(None, None), quick=(80, 96))

# %% tags=["imports"]
import keras
import numpy as np
import pandas as pd
import tensorflow as tf
from keras import layers

from course_utils.backbones import BACKBONES, cached_features, cached_tflite, load_backbone
from course_utils.data import clothes, hand_signs
from course_utils.data.images import photo_pixels
from course_utils.data.photos import labels_of, read_photos
from course_utils.data.splits import saved_split
from course_utils.exercises import check
from course_utils.plots.diagrams import show_diagram
from course_utils.plots.images import show_heat, show_images
from course_utils.plots.style import allow_names
from course_utils.plots.training import show_bars, show_confusion
from course_utils.runtime import colab

# %% [markdown]
# ## What is in the folder?
#
# Real folders are untidy. `read_photos` skips damaged files, turns sideways photos upright, and
# looks for copies. Read its report: are the classes and the counts what you expected?

# %% tags=["recipe"]
folder = colab.locate(photos or hand_signs.FOLDER)
album = read_photos(folder, known_split=saved_split(name), need_test=True).at_most(limit)
classes = album.classes
allow_names(classes)
print(album)

# %%
few = sorted(album.at_most(20).train, key=lambda photo: photo.label)  # in order of class
pictures = [photo_pixels(photo.path, 100) for photo in few]
show_images(pictures, [classes[photo.label] for photo in few], title="Some of the photos")

# %% [markdown]
# The report shows a split like lesson 08's, but we will learn from all the photos. To keep some
# back for a test, put your class folders inside two others, as in `train/basil` and `test/basil`.

# %% tags=["recipe"]
learning = album.for_learning
labels = labels_of(learning)

# %% [markdown]
# ## Features, and a quick head
#
# We will try two backbones. **MobileNet** is a small CNN made for phones. **DINOv2** is ten times
# larger. It is a **transformer**: it cuts a photo into patches, and lets each patch use information
# from all the others. The first run downloads 100 MB.
#
# Lesson 08 averaged each map to one number. Here we average each *quarter* of it, which keeps a
# rough idea of where things are.


# %% tags=["recipe"]
def make_extractor(backbone):
    side = backbone.output_shape[1]
    half = side // 2
    quarters = layers.AveragePooling2D(pool_size=side - half, strides=half)
    return keras.Sequential([backbone, quarters])


extractors = {key: make_extractor(load_backbone(key, image_size)) for key in backbone_names}

# %% [markdown]
# Each is converted once to a small `.tflite`, as in lesson 06. That file computes the features.

# %% tags=["recipe"]
for key, extractor in extractors.items():
    print(f"{key}: {len(cached_tflite(extractor, BACKBONES[key].precision)) / 1e6:.1f} MB")


# %% tags=["recipe"]
def features_of(photos, key):
    return cached_features(extractors[key], photos, BACKBONES[key].precision)


small = backbone_names[0]
small_features = features_of(learning, small)
print(small_features.shape)

# %% [markdown]
# That is a 2 x 2 grid of features for each photo.
#
# We will train dozens of heads, so each must be quick. **Ridge regression**, from scikit-learn,
# finds the weights of one dense layer in a single step. It aims for a score of 1 for the right
# class and 0 for the others. A larger `alpha` keeps the weights smaller, against overfitting.
#
# With 200 photos of basil and 10 of mint, a head can do well by ignoring mint. **Class weights**
# stop that: each photo of a rare class counts for more.

# %% tags=["recipe"]
from sklearn.linear_model import Ridge
from sklearn.utils.class_weight import compute_sample_weight


def train_head(rows, labels, alpha):
    targets = keras.utils.to_categorical(labels, len(classes))  # one-hot, as in lesson 01
    ridge = Ridge(alpha * rows.var(axis=0).sum())  # so that one alpha suits any backbone
    return ridge.fit(rows, targets, compute_sample_weight("balanced", labels))


# %% [markdown]
# ### Exercise: weigh the classes
#
# Keras's `fit` takes such weights as `class_weight=`. Return a dictionary from each class to its
# weight, so that all classes count the same in total, and the average photo has a weight of 1.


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
# ## A score that is true
#
# How can we test, if we learn from every photo? **Cross-validation** divides the photos into five
# groups, called **folds**. Train a head on four and test it on the fifth, and do that five times.
# Every photo is tested once, by a head that never saw it.

# %%
show_diagram("folds")


# %% tags=["recipe"]
def cross_validate(rows, labels, folds, alpha):
    scores = np.zeros((len(labels), len(classes)))
    for fold in np.unique(folds):
        head = train_head(rows[folds != fold], labels[folds != fold], alpha)
        scores[folds == fold] = head.predict(rows[folds == fold])
    return scores


# %% [markdown]
# There is a trap. People take several shots (photos) of one scene, or film it. Such photos are a
# **series**, or a **burst**. Let us fake some: 100 scenes of random numbers, five shots of each,
# and two labels given at random.

# %%
rng = np.random.default_rng(seed)
scene = np.repeat(np.arange(100), 5)
shots = rng.normal(size=(100, 1000))[scene] + rng.normal(0, 0.1, (500, 1000))
coin = rng.integers(2, size=100)[scene]

# %%
fake = {}
for way, dealt in {"photo by photo": np.arange(500) % 5, "series by series": scene % 5}.items():
    fake[way] = np.mean(cross_validate(shots, coin, dealt, alpha=1).argmax(axis=1) == coin)
show_bars(fake, title="Two ways to make the folds, with nothing to learn", label="accuracy")

# %% [markdown]
# Photo by photo, the score is perfect and false: the head recognises each scene from its other
# shots. With each series kept in one fold, we get the truth, which is about half.
#
# So we must find the series. Their features point in almost the same direction. `find_series` links
# such photos, also mirrored and cropped copies, and gives each linked group a number.

# %% tags=["recipe"]
from course_utils.data.series import find_series, missing_series, new_series, varied_sample

series = find_series(small_features, labels)
problem = missing_series(series, labels, classes)
print(problem or f"{len(learning):,} photos in {len(set(series)):,} series")

# %%
largest = np.flatnonzero(series == np.bincount(series).argmax())[:8]
show_images([photo_pixels(learning[i].path, 100) for i in largest], title="The largest series")

# %% [markdown]
# Nearly every hand sign is a series by itself. A few are linked because they look alike, which does
# no harm. If you have too few series, you still get an app, but no score: none would be true.

# %% tags=["recipe"]
folds = series % 5
if problem:
    folds = np.arange(len(labels)) % 5  # good enough to build a model, but not to score it

# %% [markdown]
# ### Exercise: link the look-alikes
#
# Here each row of `features` has **length** 1: its squares add up to 1. `features @ features.T`
# multiplies every pair of rows item by item and adds up. That is their **similarity**: 1 for
# identical rows. Return the pairs `(i, j)`, with `i < j`, whose similarity is above `threshold`.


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
# ## Let the photos choose the model
#
# No backbone is best for everything, so we hold a trial on up to 500 photos. Each **recipe** is a
# backbone, a pooling (the mean of the quarters, or all four side by side) and an `alpha`. We scale
# each row of features to length 1, which helps a little. In pandas, `groupby(series).mean()`
# averages the photos of each series.

# %% tags=["recipe"]
poolings = {"mean": layers.GlobalAveragePooling2D(), "2 x 2": layers.Flatten()}
to_length_one = layers.UnitNormalization()


def pooled(features, pooling):
    return to_length_one(poolings[pooling](features)).numpy()


# %% tags=["recipe"]
sample, right = varied_sample(series, labels, 500), {}
for key in backbone_names:
    features = features_of([learning[i] for i in sample], key)
    for pooling in poolings:
        rows = pooled(features, pooling)
        for alpha in (1, 0.1):
            scores = cross_validate(rows, labels[sample], folds[sample], alpha)
            right[key, pooling, alpha] = scores.argmax(axis=1) == labels[sample]
trial = pd.DataFrame(right).groupby(series[sample]).mean()  # a row per series

# %%
if not problem:
    bars = {"{}, {}, {}".format(*recipe): trial[recipe].mean() for recipe in trial}
    show_bars(bars, title="The trial: backbone, pooling, alpha", label="accuracy in five folds")

# %% [markdown]
# On the hand signs, MobileNet with the 2 x 2 grid wins, far ahead of DINOv2. The grid helps, as it
# matters where the fingers are. On flowers or pets, DINOv2 wins.
#
# MobileNet is faster on a phone, so we add one point to its score. But on very varied photos it
# cannot refuse unrelated pictures, which we need below. `can_refuse` tests that, and if it fails we
# subtract five points instead.

# %% tags=["recipe"]
from course_utils.backbones.doubt import best_temperature, can_refuse

bonus = 0.01 if can_refuse(small_features, labels, series % 5) else -0.05


def choose(trial):
    return max(trial, key=lambda recipe: trial[recipe].mean() + bonus * (recipe[0] == small))


# %% tags=["recipe"]
key, pooling, alpha = choose(trial)
print(f"Chosen: {key}, {pooling}, alpha {alpha}")

# %% [markdown]
# The winner of a trial is partly lucky. To measure that, choose on four folds and score the choice
# on the fifth. We will subtract the difference.

# %% tags=["recipe"]
fold_of = trial.index % 5
fair = []
for fold in set(fold_of):
    winner = choose(trial[fold_of != fold])
    fair.append(trial[winner][fold_of == fold])

# %% tags=["recipe"]
luck = max(trial[key, pooling, alpha].mean() - pd.concat(fair).mean(), 0)
luck *= len(sample) / len(learning)  # photos outside the trial had no part in the choice

# %% [markdown]
# Now the winner gets all the photos. Each series has one vote, in the score and in its interval.

# %% tags=["recipe"]
features = small_features if key == small else features_of(learning, key)
rows = pooled(features, pooling)
scores = cross_validate(rows, labels, folds, alpha)
answers = scores.argmax(axis=1)
votes = pd.Series(answers == labels).groupby(series).mean()

# %% tags=["recipe"]
from scipy.stats import binomtest


def with_interval(accuracy, count):
    low, high = binomtest(round(accuracy * count), count).proportion_ci(method="wilson")
    return f"{accuracy:.1%} of {count:,} series (between {low:.1%} and {high:.1%})"


# %% tags=["recipe"]
measured, report = {}, [problem]
if not problem:
    accuracy = measured["five_fold_accuracy"] = max(votes.mean() - luck, 0)
    report = [f"Five folds: {with_interval(accuracy, len(votes))}"]
print(report[0])

# %%
if not problem:
    show_confusion(tf.math.confusion_matrix(labels, answers), classes, title="Five folds")

# %% [markdown]
# With four times the trial's photos, the hand signs score about 98%. On your photos, look for two
# classes that get mixed up: those need more examples.
#
# ## Probabilities that you can believe
#
# A model is **calibrated** if, of the answers that it gives with 80% confidence, 80% are right. To
# get there, divide the scores by a **temperature** before softmax. Below 1 it makes the model more
# confident, and it never changes the winner. We take the one with the lowest loss in the five
# folds.

# %% tags=["recipe"]
from scipy.special import softmax

temperature = best_temperature(scores, labels)
probabilities = softmax(scores / temperature, axis=1)

# %%
confidence = {
    "mean confidence, before": softmax(scores, axis=1).max(axis=1).mean(),
    "mean confidence, after": probabilities.max(axis=1).mean(),
    "right answers": np.mean(answers == labels),
}
if not problem:
    show_bars(confidence, title=f"A temperature of {temperature:.2f}", label="share")

# %% [markdown]
# Confidence now matches accuracy. (If you got no score, do not trust the confidence either.) When
# the best class gets under 60%, the app will say "not sure".
#
# ## Mistakes, yours and the model's
#
# Here are the photos whose label the model found hardest to believe.

# %% tags=["recipe"]
belief = probabilities[np.arange(len(labels)), labels]

# %%
worst = belief.argsort()[:6]
captions = [f"filed as {classes[labels[i]]}\nmodel: {classes[answers[i]]}" for i in worst]
pictures = [photo_pixels(learning[i].path, 100) for i in worst]
show_images(pictures, captions, title="The worst answers", columns=3)

# %% [markdown]
# When a model that never saw a photo is *sure* that it belongs elsewhere, the label is often wrong.
# Even this public data set has some: compare these hands with the signs at the top of the lesson.
# The next cell lists such files. Move any that are in the wrong folder, and run the lesson again.
# Do not delete photos for being hard: that improves the score and not the model.

# %% tags=["recipe"]
usual = pd.Series(belief[answers == labels]).quantile(0.25)  # most right answers are this sure
sure = probabilities.max(axis=1) > max(usual, 0.85)
suspects = [i for i in belief.argsort() if belief[i] < 0.1 and sure[i]]
print(f"Likely wrong labels: {len(suspects)}")
for i in suspects[:20]:
    print(f"  {learning[i].name} looks like {classes[answers[i]]}")

# %% [markdown]
# The final head learns from all five folds. We copy its weights into Keras, temperature included.

# %% tags=["recipe"]
ridge = train_head(rows, labels, alpha)
scorer = keras.Sequential([keras.Input(features.shape[1:]), poolings[pooling], to_length_one])
scorer.add(layers.Dense(len(classes)))
scorer.set_weights([ridge.coef_.T / temperature, ridge.intercept_ / temperature])
head = keras.Sequential([keras.Input(features.shape[1:]), scorer, layers.Softmax()])

# %% [markdown]
# If you gave a test folder, we score it now, without any photo from a series that we trained on.

# %% tags=["recipe"]
test = album.given_test
if test:
    test_series = new_series((small_features, labels), (features_of(test, small), labels_of(test)))
    test_right = pd.Series(np.argmax(head(features_of(test, key)), axis=1) == labels_of(test))
    test_votes = test_right.groupby(test_series).mean().drop(-1, errors="ignore")
    report.append(f"Test photos left out, as too like training photos: {sum(test_series == -1)}")
    if len(test_votes):
        measured["test_accuracy"] = test_votes.mean()
        report.append(f"Test set: {with_interval(test_votes.mean(), len(test_votes))}")
    print(*report[1:], sep="\n")

# %% [markdown]
# ## Where is it looking?
#
# A model can be right for the wrong reason, like our kitchen detector. **Grad-CAM** shows which
# parts of a photo counted. The gradient says how much each feature raises the winning score.
# Multiply the features by it and add up, and you have a map of the evidence.

# %%
backbone, quarters = extractors[key].layers


def grad_cam(pixels):
    grids = backbone(pixels)
    with tf.GradientTape() as tape:
        tape.watch(grids)
        winning = tf.reduce_max(scorer(quarters(grids)), axis=1)
    unusual = grids - features.mean(axis=(0, 1, 2))
    evidence = np.sum(tape.gradient(winning, grids) * unusual, axis=3).clip(min=0)
    return evidence / (evidence.max(axis=(1, 2), keepdims=True) + 1e-9)


# %%
size = backbone.input_shape[1]
chosen = album.at_most(6).train
pixels = np.array([photo_pixels(photo.path, size) for photo in chosen], "float32")
heat = grad_cam(pixels)
show_heat(pixels, heat, [classes[p.label] for p in chosen], title="Bright parts counted most")

# %% [markdown]
# The map is rough, but its bright parts should be on or near the subject, here the hand. If they
# are far away, on the table or the wall, take more varied photos.
#
# ### Exercise: test the explanation
#
# If a region matters, hiding it should change the answer. Return a copy of `image` in which the
# square of `side` pixels, with its top left corner at `row` and `column`, is mid-grey (128).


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
# ## None of these
#
# Softmax shares 100% among the classes that it knows, even for a cup of coffee. But the features
# can tell that a picture is strange. `find_familiar` averages groups of similar training photos
# into a few **prototypes** per class. We measure a picture's similarity to the nearest one, as in
# the look-alikes exercise. `directions` turns features into rows of length 1.

# %% tags=["recipe"]
from course_utils.backbones.doubt import directions, find_familiar, with_refusal

familiar = find_familiar(features, labels, series % 5)

# %%
from PIL import Image
from skimage.data import chelsea, coffee, rocket

strangers = [Image.fromarray(load()).resize((size, size)) for load in (chelsea, coffee, rocket)]
strangers = np.array(strangers, "float32")

# %%
similarity = (directions(extractors[key](strangers)) @ familiar.prototypes.T).max(axis=1)

# %%
import matplotlib.pyplot as plt

plt.hist(familiar.similarities, np.linspace(0, 1, 51), label="our photos, held out")
plt.plot(similarity, [0, 0, 0], "^", markersize=12, clip_on=False, label="cat, coffee, rocket")
plt.axvline(familiar.line, color="black", linestyle="--", label="the line")
plt.gca().set(title="Familiar or strange?", xlabel="similarity to a prototype", ylabel="photos")
plt.legend()
plt.show()

# %% [markdown]
# Nearly all our own photos are to the right of the line, and the three strangers are to the left.
# `with_refusal` adds layers that measure this similarity, and turn the probabilities down towards 0
# on the left. If they add up to less than 50%, the app says "none of these".
#
# ## Your app
#
# We join the head to the same `.tflite` that computed the features. So the app sees exactly the
# features that we scored. Our score counts best guesses, including the few that the app will not
# show.

# %% tags=["recipe"]
from course_utils.backbones.exporting import export_photo_model
from course_utils.export.bundle import save_bundle

careful = with_refusal(head, familiar)
model, tflite = export_photo_model(extractors[key], careful, classes, BACKBONES[key].precision)
split = album.keeping_together(learning, series).split_json()
bundle = save_bundle(name, model, tflite, classes, measured, {"split.json": split})

# %%
from course_utils.export.classifier import Classifier

classifier, shown = Classifier(bundle), np.uint8([*pixels[:3], *strangers])
verdicts = [classifier.classify(Image.fromarray(picture)) for picture in shown]
said = [verdict.withheld or verdict.label for verdict in verdicts]
show_images(shown, said, title=f"Answers of the exported file ({len(tflite) / 1e6:.1f} MB)")

# %% [markdown]
# It names the signs, and refuses all three strangers. Things that look like your classes can still
# get through, such as the cat if your photos show pets. If that matters, add a class of them.
#
# The app goes on a phone as in lesson 07. When you have more photos, `course run 10 -p photos
# FOLDER` repeats this lesson from a terminal. It keeps the earlier model and app, and says where.

# %% tags=["live"]
from course_utils.export.app import show_app, write_app

app = write_app(bundle, run.output / f"{name}-app")
show_app(app)

# %%
colab.download(app)

# %% [markdown]
# ## Before you share it
#
# **Consent.** Ask people before you photograph them, and say what the model is for. If someone
# changes their mind, remove their photos, train again, and delete the earlier models in `previous`.
#
# **Bias.** A model works best on what it has seen most. Our hand signs come from one school, on
# plain backgrounds. The score says nothing about other ages, skin tones or rooms. Test each group
# of users separately, and say who is missing.
#
# **What you give away.** Anyone who opens the app can download the model. It holds no photos, but
# it holds your class names and the prototypes. With those, someone can test whether a face or a
# room was probably among your photos, and perhaps rebuild a rough likeness. This notebook, once
# run, shows the photos themselves. If they are private, keep both private.
#
# ## Your turn: an honest score from bursts
#
# Someone photographed 1,000 pieces of clothing, four times each. `item` says which piece each
# picture shows. Make three things:
#
# - `held_back`: `True` for each picture that you test on, between 10% and 40% of them.
# - `shop_model`: a Keras model trained on the others. It takes pixels of 0 to 255.
# - `estimate`: its accuracy on the held-back pictures.
#
# The pictures are in `images`, each of shape `(28, 28, 1)`. Their labels, 0 to 9, are in `kinds`.
# To pass, the model must get **75%** of new clothes right, and your estimate must be honest.

# %% tags=["exercise", "task"]
(pieces, kinds), _ = clothes.train_and_validation()
item = np.tile(np.arange(1000), 4)
light = np.random.default_rng(0).uniform(0.8, 1, (4000, 1, 1, 1))
images, kinds = pieces[item] * light, kinds[item]
# <solution>
held_back = item % 5 == 0
shop_model = keras.Sequential([keras.Input((28, 28, 1)), layers.Rescaling(1 / 255)])
shop_model.add(layers.Flatten())
shop_model.add(layers.Dense(64, activation="relu"))
shop_model.add(layers.Dense(10, activation="softmax"))
shop_model.compile("adam", "sparse_categorical_crossentropy")
shop_model.fit(images[~held_back], kinds[~held_back], batch_size=64, epochs=8, verbose=0)
estimate = np.mean(np.argmax(shop_model(images[held_back]), axis=1) == kinds[held_back])
# </solution>

check("10.bursts", held_back, shop_model, estimate)
# hint: `validation_split` would put shots of one piece on both sides. Decide by `item` instead, as
#   we did with `series % 5`.
# hint: `images[~held_back]` are the other pictures. A `Rescaling`, a `Flatten` and two `Dense`
#   layers are enough, with about eight epochs.

# %% [markdown]
# ## Quiz

# %% [markdown] tags=["quiz"]
# **1. You took 30 photos of each plant in one burst, and get no score. What helps?**
# - [ ] Longer bursts | They would still be one series each.
# - [x] Photos from other days and places | Each is a new series, which can test the others.
# - [ ] Making the folds photo by photo | You would get a score, but a false one.

# %% [markdown] tags=["quiz"]
# **2. Why look for wrong labels with the five folds, and not with the final head?**
# - [ ] The final head gives no probabilities | It does: it ends in softmax.
# - [x] The final head has seen them | It was trained to agree with the labels, wrong ones too.
# - [ ] Five heads are more accurate than one | Each photo is still judged by only one.

# %% [markdown] tags=["quiz"]
# **3. A model gives basil 2% and mint 1%, and has no other class. What does it mean?**
# - [ ] Basil | Basil leads, but 97% is missing.
# - [ ] Not sure | That would be about 50% each.
# - [x] None of these | The picture is far from every prototype.

# %% [markdown]
# ## Recap
#
# - Keep each series in one fold, and count series, not photos.
# - Let cross-validation choose the model, allow for luck, and then train on everything.
# - Calibrate the probabilities, and refuse what is unfamiliar.
# - Confident disagreement points to wrong labels, and Grad-CAM to wrong reasons.
#
# ## Next
#
# Now do it alone, in [project C](project_C_capstone.ipynb). Or go on to [11 · What if it no longer
# fits on one computer?](11_scale.ipynb)

# %% tags=["results"]
from course_utils.runtime import paths, record

found = [f"Likely wrong label: {learning[i].name}" for i in suspects[:20]]
chose = f"Chosen: {key}, {pooling} ({len(tflite) / 1e6:.1f} MB)"
places = [f"Model: {paths.shown(bundle.folder)}", f"App: {paths.shown(app)}"]
record(
    scores=measured,
    fake=fake,
    counts=[len(learning), len(set(series))],
    chosen=[key, pooling],
    trial={} if problem else bars,
    confidence={} if problem else confidence,
    suspects=[learning[i].name for i in suspects],
    said=said,
    shown=[classes[photo.label] for photo in chosen[:3]],
    summary="\n".join([str(album), chose, *report, *found, *places]),
)
