# %% [markdown]
# # Project C · Capstone: your own question, your own photos
#
# Choose something that you, or someone you know, would like a phone to recognise. Collect the
# photos, build the model, put it in an app, and say honestly how well it works.
#
# **You will** do the whole job alone. There is no recipe, only five steps, called milestones, each
# with a check. At the end is a **rubric**: a table for scoring your work. Add as many cells as you
# like. Open a hint only after you have tried.
#
# **Time:** about four hours, on at least two days.
#
# | Milestone | Done when |
# |---|---|
# | 1. Collect | you have three classes or more, with 30 photos or more in each |
# | 2. Split | no scene is in two sets |
# | 3. Train | your model gets **75%** of the validation photos right |
# | 4. Export | the exported file is as accurate, and refuses unrelated pictures |
# | 5. Report | you give the score of a field test, with its interval, and write a model card |
#
# Set `photos` below to your folder. On Windows, put an `r` before the quotes. If you cannot take
# photos, leave it, and use the course's hand signs.

# %% tags=["parameters"]
profile = None  # "quick" does a little of everything, for tests
seed = 0  # another number gives other random choices
photos = None  # a folder or an archive, such as "~/Pictures/capstone"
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

from course_utils.backbones import BACKBONES, cached_features, load_backbone
from course_utils.backbones.doubt import add_doubt
from course_utils.backbones.exporting import export_photo_model
from course_utils.data import hand_signs
from course_utils.data.images import open_image, photo_pixels
from course_utils.data.photos import labels_of, read_photos
from course_utils.exercises import check
from course_utils.export.app import write_app
from course_utils.export.bundle import save_bundle
from course_utils.export.classifier import Classifier
from course_utils.plots.images import show_images
from course_utils.runtime import colab

train_photos = val_photos = field_photos = bundle = ...  # the milestones fill these in

# %%
folder = colab.locate(photos or hand_signs.FOLDER)

# %% [markdown]
# ## First, the plan
#
# A good question has classes that you can tell apart from one photo, and that you can photograph
# many times: kinds of leaf, ripe and unripe fruit, which bin a thing goes in. Do not classify
# people, and do not build anything on which someone's health or safety would depend.
#
# Answer these before you take a photo. (In a notebook, double-click this text to edit it.)
#
# 1. Who will use the app, where, and for what?
# 2. What are the classes? Which two will be the hardest to tell apart?
# 3. What should *not* matter, and how will you vary it?
# 4. Whose consent do you need?
#
# *Your plan:*
#
# ## Milestone 1: collect
#
# Take the photos for training on one day, in a folder for each class, such as `train/apple`. On
# another day, somewhere else, take at least five more of each class, in folders such as
# `test/apple`. Better still, ask someone else to take them. That is your **field test**: a test in
# the conditions of real use. Put `train` and `test` in one folder, and give its path as `photos`.
#
# Read the folder into `album`, and look at some of the photos.

# %% tags=["exercise", "task"]
# <solution>
album = read_photos(folder, need_test=True)
print(album)
few = album.at_most(10).train
pictures = [photo_pixels(photo.path, 100) for photo in few]
show_images(pictures, [album.classes[photo.label] for photo in few], title="Some of the photos")
# </solution>

check("C.collection", album)
# hint: Lesson 10 begins in the same way.
# hint: `read_photos(folder, need_test=True)` reads it, and `print(album)` shows what it found.

# %% [markdown]
# ## Milestone 2: split
#
# Make three lists of photos: `train_photos`, `val_photos` and `field_photos`. Each needs five or
# more photos of every class, and shots of one scene must stay together. Put only one shot of each
# scene in `field_photos`. The check finds only shots that are nearly the same, so the rest is up to
# you. Then leave the field test alone until the end.
#
# With the hand signs, think of each student as a scene. A student's ten photos have neighbouring
# file numbers. The hand signs have no test folder, so take all three lists from
# `album.for_learning`.

# %% tags=["exercise", "task"]
# <solution>
in_order = sorted(album.for_learning, key=lambda photo: photo.path.name)
train_photos, val_photos, field_photos = [], [], list(album.given_test)
for label in range(len(album.classes)):
    own = [photo for photo in in_order if photo.label == label]
    fifth = len(own) // 5
    if not album.given_test:
        field_photos += own[-fifth:]
        own = own[:-fifth]
    train_photos += own[:-fifth]
    val_photos += own[-fifth:]
# </solution>

check("C.split", train_photos, val_photos, field_photos)
# hint: A camera numbers its photos in order, so shots of one scene are neighbours. Cut the list of
#   each class, and do not shuffle it. Or use `find_series`, as in lesson 10.
# hint: `album.given_test` is your test folder, and `album.for_learning` is the rest. Each photo has
#   a `.path` and a `.label`, which is its class's position in `album.classes`.

# %% [markdown]
# ## Milestone 3: train
#
# Build `model`, from pixels of 0 to 255 to a probability for each class, and reach **75%** on the
# validation photos. Any method of the course is allowed, but keep the model in two parts: an
# `extractor` that gives features, and a `head` that ends in a `Dense` layer. Milestone 4 needs
# both. Try at least three ideas, and keep a log:
#
# | Trial | What I changed, and why | Validation accuracy | Keep it? |
# |---|---|---|---|
# | 0 | always answer the largest class | | |
# | 1 | | | |
# | 2 | | | |
# | 3 | | | |
#
# Look at the mistakes after each trial. Better photos often help more than a better model.

# %% tags=["exercise", "task"]
# <solution>
backbone, precision = load_backbone("resnet-18", 128), BACKBONES["resnet-18"].precision
extractor = keras.Sequential([backbone, layers.AveragePooling2D(2)])
training = cached_features(extractor, train_photos, precision), labels_of(train_photos)
validation = cached_features(extractor, val_photos, precision), labels_of(val_photos)
head = keras.Sequential([keras.Input(extractor.output_shape[1:]), layers.Flatten()])
head.add(layers.Dropout(0.2))
head.add(layers.Dense(len(album.classes), activation="softmax", kernel_initializer="zeros"))
head.compile(keras.optimizers.Adam(0.003), "sparse_categorical_crossentropy")
head.fit(*training, epochs=25, verbose=0)
model = keras.Sequential([keras.Input((128, 128, 3)), extractor, head])
# </solution>

check("C.model", model, train_photos, val_photos)
# hint: Start from lesson 08: a frozen backbone, its features, and one dense layer.
# hint: If the shape or the position of a thing matters, keep a 2 x 2 grid of features, as in lesson
#   10, and put `Flatten` in the head. Then join the extractor and the head in one `Sequential`.

# %% [markdown]
# ## Milestone 4: export
#
# Save a `bundle` named "capstone", and write its app. The exported file must reach 75% too. It must
# answer "none of these" to at least 5 of the check's 8 unrelated pictures, and to at most 15% of
# your own.
#
# Put the app on a phone, as in lesson 07, and try to fool it. Note what fools it.

# %% tags=["exercise", "task"]
# <solution>
careful = add_doubt(head, training, validation)
exported, tflite = export_photo_model(extractor, careful, album.classes, precision)
bundle = save_bundle("capstone", exported, tflite, album.classes, {})
app = write_app(bundle, run.output / "capstone-app")
# </solution>

check("C.export", bundle, val_photos)
# hint: Lessons 08 and 10 both end with these steps.
# hint: `add_doubt` calibrates a head and lets it refuse. Then come `export_photo_model`,
#   `save_bundle` and `write_app`. For a head like lesson 10's, use `find_familiar` and
#   `with_refusal` as that lesson does.

# %% [markdown]
# ## Milestone 5: report
#
# Now run the field test, once, through the exported file. Count an answer as right only if the app
# would show the right class: "not sure" and "none of these" do not count. Give the `accuracy`, and
# the low and high ends of its 95% `interval`.
#
# There is no pass mark here. A low score that you can explain is a good result.

# %% tags=["exercise", "task"]
# <solution>
classifier = Classifier(bundle)
said = [classifier.classify(open_image(photo.path)).label for photo in field_photos]
right = np.array(said) == np.array(album.classes)[labels_of(field_photos)]
accuracy = right.mean()
interval = binomtest(right.sum(), len(right)).proportion_ci(method="wilson")
# </solution>

check("C.report", accuracy, interval, bundle, field_photos)
# hint: `Classifier(bundle).classify(open_image(path)).label` is the app's answer: a class's name,
#   or `None`. A photo's `.label` is a number, so compare the answer with
#   `album.classes[photo.label]`.
# hint: Lesson 08 finds the interval with `binomtest`, under "The test, once". `interval` is the
#   pair `(low, high)`.

# %% [markdown]
# A **model card** is a short page that goes with a model, for people who did not build it. Write
# yours, with two or three sentences for each heading.
#
# - **Purpose.** What is it for, and what must it not be used for?
# - **Photos.** How many, taken where and by whom? Who agreed to it? What is missing?
# - **Score.** The field test with its interval, beside the validation score. Why do they differ?
# - **Mistakes.** Show three, and say what you think caused each.
# - **Sharing.** What would the model and this notebook give away if you published them?
#
# *Your model card:*
#
# ## Rubric
#
# Mark your own work, or swap with someone. Each row gives 0, 1 or 2 points. Eight of the twelve is
# a pass. A leak, or a photo used without consent, must be fixed first.
#
# | | 1 point | 2 points: also |
# |---|---|---|
# | Question | clear classes, and a user | says which mistakes would cost most |
# | Photos | milestone 1 is met | place, light and objects vary |
# | Testing | no leak; the field test is used once | it is from another day or person |
# | Trials | three trials, logged | each follows from the mistakes of the last |
# | App | it runs, and refuses unrelated pictures | someone else tried it; you noted what failed |
# | Model card | every heading, with the interval | explains the mistakes, and who is left out |
#
# ## Next
#
# You have gone from nothing to your own app. [12 · Without the helpers](12_without_helpers.ipynb)
# does the job in plain Keras, so that you can take it anywhere.

# %% tags=["results"]
from course_utils.runtime import record

record(accuracy=accuracy, interval=list(interval), smallest_class=min(album.counts.values()))
