# %% [markdown]
# # 05 · Handwriting: why can't it read mine?
#
# Most tutorials stop at 99%. Then you draw a digit for the model, and it gets it wrong. What
# happened to the 99%? Finding out is the most useful skill in this course, because every model
# meets this on its first day in the real world.
#
# **You will** break a good model with your own handwriting, measure each cause, and fix them one at
# a time. Then you rescue a model of your own.
#
# **Time:** about 75 minutes.

# %% tags=["parameters"]
profile = None  # "quick" does a little of everything, for tests
seed = 0  # another number gives other random choices
epochs = None  # for the last model; None lets the lesson choose
generated = None  # how many made-up digits it trains on
data_dir = None  # a folder to search before any download
output_dir = None  # where results go; None is your course folder

# %%
from course_utils.runtime import start

run = start(profile, seed, data_dir, output_dir)
epochs = epochs or run.pick(full=3, quick=1)
generated = generated or run.pick(full=6_000, quick=1_000)
limit = run.pick(full=None, quick=4_000)  # how many digits to use; None is all

# %% tags=["imports"]
import keras
import numpy as np
import tensorflow as tf
from keras import layers
from PIL import Image

from course_utils.data import clothes, mnist
from course_utils.exercises import check
from course_utils.handwriting.doodles import make_doodles
from course_utils.handwriting.framing import find_ink, frame, with_framing
from course_utils.handwriting.strokes import SAMPLES, make_pictures, render
from course_utils.pad import DrawingPad
from course_utils.plots.images import show_images
from course_utils.plots.training import show_bars, show_lines

# %% tags=["data"]
(images, labels), (val_images, val_labels) = mnist.train_and_validation(limit)

# %% [markdown]
# ## A good model to break
#
# We will train the small CNN of lesson 03 several times today. To keep that quick, our experiments
# use only 20,000 of the digits.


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
def train(model, images, labels):
    model.compile(optimizer=keras.optimizers.Adam(0.003), loss="sparse_categorical_crossentropy")
    model.fit(images, labels, batch_size=64, epochs=3, verbose=0)
    return model


def score(model, images, labels):
    answers = model.predict(images, batch_size=500, verbose=0).argmax(axis=1)
    return np.mean(answers == labels)


# %%
some_images, some_labels = images[:20_000], labels[:20_000]
cnn = train(small_cnn(), some_images, some_labels)
print(f"{score(cnn, val_images, val_labels):.1%} on MNIST's validation digits")

# %% [markdown]
# About 98%. Now press **Clear** on the pad below, and draw a digit with a mouse, pen or finger. The
# pad gives us a picture, and we do what most tutorials do: shrink it to 28 by 28 and ask the model.
# The bars show its probabilities, and the small square is what it saw.


# %%
def shrink(picture):
    return np.array(picture.convert("L").resize((28, 28)))[..., None]  # "L" means grey


def read_shrunk(picture):
    seen = shrink(picture)
    return cnn(seen[None])[0], seen


# %% tags=["live"]
DrawingPad(read_shrunk, strokes=SAMPLES[7])

# %% [markdown]
# Here is the same trial on ten built-in drawings.

# %%
samples = np.array([shrink(render(strokes)) for strokes in SAMPLES.values()])
answers = cnn.predict(samples, verbose=0).argmax(axis=1)
show_images(samples, answers, title="Ten clear digits, and a 98% model's answers")

# %% [markdown]
# Most are wrong. To measure the damage we need many more, so the course makes up pad drawings, in
# many styles, sizes, places and pen widths.

# %%
drawings, drawing_labels = make_pictures(1_000, seed=1_000 + seed, widths=(4, 20))
shrunk = np.array([shrink(Image.fromarray(drawing)) for drawing in drawings])
fixes = {"only shrunk": score(cnn, shrunk, drawing_labels)}
print(f"{fixes['only shrunk']:.1%} right")

# %%
one_of_each = [val_images[val_labels == digit][0] for digit in range(5)]
show_images(list(drawings[:5]) + one_of_each, title="Above: the pad. Below: MNIST")

# %% [markdown]
# Under 30%. The model is not broken: these pictures are just unlike its training set. That is
# called **distribution shift**. How many differences can you see between the two rows?
#
# ## Four suspects
#
# A fair experiment changes one thing at a time. So take the validation digits, which it reads well,
# and make them like the drawings in one way at a time.

# %%
halved = tf.image.resize(val_images, (14, 14), antialias=True)
suspects = {
    "unchanged": val_images,
    "dark on light": 255 - val_images,
    "4 pixels aside": np.roll(val_images, 4, axis=2),  # move every column to the right
    "half the size": np.pad(halved, [(0, 0), (7, 7), (7, 7), (0, 0)]),  # add a black border
    "thinner pen": np.minimum(val_images, np.roll(val_images, 1, axis=2)),  # trim each stroke
}
show_images([digits[0] for digits in suspects.values()], list(suspects), title="One change each")

# %%
causes = {name: score(cnn, digits, val_labels) for name, digits in suspects.items()}
show_bars(causes, title="Accuracy after each change", label="accuracy")

# %% [markdown]
# To you these are all the same digit. To the model, colour, place and size each cost more than
# twenty points, and the pen hardly matters. Light ink is not *better* than dark: the colours only
# have to match between training and use.
#
# ## "A dense network would do better"
#
# You may read online that CNNs ignore where things are and which way up, so they mix up 6 and 9,
# and that a dense network would read drawings better. We can test that.

# %%
dense = keras.Sequential([keras.Input((28, 28, 1)), layers.Rescaling(1 / 255), layers.Flatten()])
dense.add(layers.Dense(256, activation="relu"))
dense.add(layers.Dense(10, activation="softmax"))
dense = train(dense, some_images, some_labels)

# %%
shifts = {"CNN": [], "dense": []}
for pixels in range(6):
    moved = np.roll(val_images, pixels, axis=2)
    shifts["CNN"].append(score(cnn, moved, val_labels))
    shifts["dense"].append(score(dense, moved, val_labels))
show_lines(shifts, title="The same digits, moved", x_label="pixels", y_label="accuracy", first=0)

# %%
upside_down = val_images[val_labels == 6][:, ::-1, ::-1]
read_as_nine = score(cnn, upside_down, 9)
print(f"The CNN reads {read_as_nine:.0%} of upside-down 6s as 9")

# %% [markdown]
# The claim fails twice. The dense network does worse at every shift. And an upside-down 6 *is* a 9:
# a network that ignored which way up it is would still say 6, but ours reads most upside-down 6s as
# 9. Both networks suffer from the same thing: they have only ever seen centred digits.
#
# ## Fix 1: match the colours

# %%
inverted = 255 - shrunk
fixes["+ inverted"] = score(cnn, inverted, drawing_labels)
print(f"{fixes['+ inverted']:.1%} right")

# %% [markdown]
# Better, but under 70%. A photo of paper would do worse still, as its background is grey and
# shadowed.
#
# ### Exercise: either way round
#
# An app cannot know whether it will get ink on paper or chalk on a board. Given one grey image,
# return it as light on dark: inverted if its background is light, and unchanged if not.


# %% tags=["exercise"]
def light_on_dark(image):
    # <solution>
    return 255 - image if np.median(image) > 127 else image
    # </solution>


check("05.light_on_dark", light_on_dark)
# hint: Most pixels are background. Which one number tells you what most pixels are like?
# hint: `np.median(image)` is the middle value of the sorted pixels. If it is over 127, invert as
#   above. If not, return `image`.

# %% [markdown]
# ## Fix 2: augmentation
#
# Size and place are still wrong. One answer is to show the model digits of many sizes, in many
# places. **Augmentation** changes each training image a little, differently every time, in ways
# that keep its label. Keras has layers for it. These two move a picture by up to 15% of its side
# and zoom by up to 25%, and `"constant"` fills any gap with black.

# %%
augment = keras.Sequential(
    [
        layers.RandomTranslation(0.15, 0.15, fill_mode="constant"),
        layers.RandomZoom(0.25, fill_mode="constant"),
    ]
)

# %%
ten_copies = np.array([images[1]] * 10)
show_images(augment(ten_copies, training=True), title="One training digit, augmented ten times")

# %% [markdown]
# Put them in front of the network, and train as before. They act only during `fit`, or when you
# pass `training=True`. `predict` and `evaluate` skip them, so a model is never scored on randomly
# changed images.

# %%
augmented = train(keras.Sequential([augment, small_cnn()]), some_images, some_labels)
fixes["+ augmented"] = score(augmented, inverted, drawing_labels)
print(f"{fixes['+ augmented']:.1%} right")

# %% [markdown]
# That gains more than 15 points, from the same digits and the same network.
#
# ### Exercise: one more kind of change
#
# Make a layer that turns digits by up to about 15 degrees either way, and fills the corners with
# black. In `layers.RandomRotation(factor)`, `factor` is a fraction of a whole turn: 0.25 means 90
# degrees. It has a `fill_mode`, like the layers above.

# %% tags=["exercise"]
# <solution>
turn = layers.RandomRotation(15 / 360, fill_mode="constant")
# </solution>

check("05.turn", turn)
# hint: A whole turn is 360 degrees.
# hint: By default it fills the corners with a mirror image. You want `fill_mode="constant"`.

# %% [markdown]
# ## Fix 3: frame it as MNIST did
#
# Augmentation brought the training set closer to the drawings. We can also bring the drawings
# closer to the training set. MNIST's makers scaled every digit to span 20 pixels, with smooth
# edges, and placed it with its **centre of mass**, the point on which the ink would balance, in the
# middle of the 28. We must do just the same. We call this **framing**.
#
# ### Exercise: the centre of mass
#
# It is the mean position of the ink, in which a pixel of 200 counts twice as much as a pixel of
# 100. `ink` is a grey image, light on dark. Return `(row, column)`.


# %% tags=["exercise"]
def centre_of_mass(ink):
    rows, columns = np.indices(ink.shape)  # each pixel's own row, and its own column
    # <solution>
    return (rows * ink).sum() / ink.sum(), (columns * ink).sum() / ink.sum()
    # </solution>


check("05.centre_of_mass", centre_of_mass)
# hint: Multiply each pixel's row by its ink, add up the results, and divide by the total ink. Then
#   do the same for the columns.
# hint: The row is `(rows * ink).sum() / ink.sum()`.

# %% [markdown]
# The course's `frame` function scales and centres a digit in this way. Its first step, `find_ink`,
# estimates the paper's brightness around each pixel and keeps what stands out. Here it is on a hard
# case: a small digit on grey paper, in shadow.

# %%
photo = np.array(render(SAMPLES[3], width=7, size=96), "float32")
photo *= np.linspace(0.9, 0.45, 96)  # a shadow
stages = [photo, 255 * find_ink(photo[None])[0], frame(photo[None])[0]]
show_images(stages, ["photo", "ink", "framed"], title="Framing, step by step")

# %%
framed = frame(drawings)
fixes["+ framed"] = score(augmented, framed, drawing_labels)
print(f"{fixes['+ framed']:.1%} right")

# %% [markdown]
# Over 80%, with no new training. When you can remove a difference exactly, that beats teaching the
# model to live with it. What is it still getting wrong?

# %%
answers = augmented.predict(framed, verbose=0).argmax(axis=1)
wrong = answers != drawing_labels
captions = [f"{a} read as {b}" for a, b in zip(drawing_labels, answers, strict=True) if a != b]
show_images(framed[wrong][:20], captions, title="Mistakes that framing does not fix")

# %% [markdown]
# Mostly styles that MNIST's American writers seldom used, such as a 1 that starts with a long
# upstroke (a line drawn upwards) and a 9 with a hook at the bottom.
#
# ## Fix 4: add what is missing
#
# No shift or zoom will put an upstroke on a 1. For new styles you need new examples. Real ones are
# best; we make ours up, with another seed, and frame them. The network and its training stay the
# same.

# %% tags=["recipe"]
extra_pictures, extra_labels = make_pictures(generated, seed=seed)
extra_images = frame(extra_pictures)

# %%
wider_images = np.concatenate([some_images, extra_images])
wider_labels = np.concatenate([some_labels, extra_labels])
wider = train(keras.Sequential([augment, small_cnn()]), wider_images, wider_labels)
fixes["+ more styles"] = score(wider, framed, drawing_labels)
show_bars(fixes, title="Reading the made-up drawings, one fix at a time", label="accuracy")

# %% [markdown]
# That removes more than half of the remaining mistakes. Be suspicious of that last bar, though: the
# same program made the drawings that we trained on and the ones that we scored. The real test is
# handwriting from real people. The course's `docs/benchmarks.md` has scores for that, and you can
# try your own below.
#
# ## Fix 5: none of these
#
# People also draw things that are not digits. We call them **doodles**. What does our model say
# about them?

# %%
new_doodles = frame(make_doodles(500, seed=1_000 + seed))
guesses = wider.predict(new_doodles, verbose=0)
captions = [f"{guess.argmax()}: {guess.max():.0%}" for guess in guesses]
show_images(new_doodles[:10], captions, title="It has to call each of them a digit")

# %% [markdown]
# It is often sure, but no answer can be right: its ten probabilities must add up to 100%. The fix
# is an eleventh class, **none of these**, with examples of its own. `np.full` gives each doodle the
# label 10. We frame MNIST's digits too, so that all pictures are prepared alike.

# %% tags=["recipe"]
doodles = frame(make_doodles(generated // 2, seed=seed))  # // divides and rounds down
all_images = np.concatenate([frame(images), extra_images, doodles])
all_labels = np.concatenate([labels, extra_labels, np.full(len(doodles), 10)])

# %% [markdown]
# ## A model to keep
#
# Now we use all five fixes, all the digits and a larger network. It has one new layer. **Batch
# normalisation** shifts and scales the numbers that pass through it, so that over a batch they
# average 0 with a spread of 1. Deep networks train faster that way. It also keeps running averages,
# to use once training is over, and `momentum` says how slowly those change. It adds a bias of its
# own, so the convolution needs none.


# %% tags=["recipe"]
def block(filters, size, strides=1):
    convolution = layers.Conv2D(filters, size, strides, use_bias=False)
    return [convolution, layers.BatchNormalization(momentum=0.9), layers.ReLU()]


# %% tags=["recipe"]
model = keras.Sequential(
    [
        keras.Input((28, 28, 1)),
        layers.Rescaling(1 / 255),
        *block(24, 5),  # the * puts a list's items in this list
        *block(48, 3, strides=2),
        *block(48, 3),
        *block(64, 3),
        *block(80, 3),
        *block(96, 3),
        layers.Flatten(),
        layers.Dropout(0.3),
        layers.Dense(11, activation="softmax"),
    ]
)

# %% [markdown]
# Framing takes care of size and place, so the augmentation can be gentle. `RandomShear` makes a
# digit lean to one side. With `interpolation="nearest"`, a digit moves by whole pixels and stays
# sharp. Changes of brightness and contrast make its strokes look thinner or thicker. `with_changes`
# holds `model` itself and not a copy, so training one trains the other.

# %% tags=["recipe"]
with_changes = keras.Sequential(
    [
        layers.RandomRotation(13 / 360, fill_mode="constant"),
        layers.RandomShear(0.15, fill_mode="constant"),
        layers.RandomZoom(0.12, 0.2, fill_mode="constant"),
        layers.RandomTranslation(0.07, 0.07, fill_mode="constant", interpolation="nearest"),
        layers.RandomBrightness((-0.25, 0)),
        layers.RandomContrast((0, 1)),
        model,
    ]
)

# %% [markdown]
# Large steps learn fast, and small ones settle at the bottom of the valley. A **schedule** gives
# you both: `CosineDecay` lowers the learning rate smoothly to zero, over the number of batches that
# you give it. `AdamW` is Adam that also shrinks the weights a little at each step, which reduces
# overfitting. `weight_decay` says how much. This takes a minute or two.

# %% tags=["recipe"]
schedule = keras.optimizers.schedules.CosineDecay(0.003, epochs * len(all_images) // 64)
optimizer = keras.optimizers.AdamW(schedule, weight_decay=0.05)
with_changes.compile(optimizer, "sparse_categorical_crossentropy")
history = with_changes.fit(all_images, all_labels, batch_size=64, epochs=epochs)

# %% [markdown]
# Turning and zooming blur a picture a little, and the pictures that the model will meet are sharp.
# So we end with one epoch of small steps on the unchanged pictures.

# %% tags=["recipe"]
schedule = keras.optimizers.schedules.CosineDecay(0.0002, len(all_images) // 64)
model.compile(keras.optimizers.AdamW(schedule), "sparse_categorical_crossentropy")
history = model.fit(all_images, all_labels, batch_size=64)

# %%
on_drawings = score(model, framed, drawing_labels)
refused = score(model, new_doodles, 10)
print(f"{on_drawings:.1%} of the drawings read, and {refused:.0%} of new doodles refused")

# %% [markdown]
# It reads more than 96% of the drawings, and refuses more than 85% of the doodles.
#
# ## Ship the framing with the model
#
# If framing stayed in this notebook, every app would have to rewrite it, and get it slightly wrong.
# So `with_framing` puts it in front of the model, and the two go into one `.tflite` file, a format
# that the next lesson explains. That is the file to **ship**, which means to give to users. It
# returns only the ten digits' probabilities. If they add up to 30%, the other 70% is "none of
# these", and the model refuses to answer.
#
# The next lessons also need a Keras model with just ten classes, so we save one called `plain`. It
# shares every layer with ours except the last, which gets only the ten digits' weights.

# %% tags=["export"]
last = layers.Dense(10, activation="softmax")
plain = keras.Sequential([keras.Input((28, 28, 1)), *model.layers[:-1], last], name="digits")
last.set_weights([weights[..., :10] for weights in model.layers[-1].get_weights()])

# %% tags=["export"]
from course_utils.export.bundle import save_bundle
from course_utils.export.convert import to_tflite

tflite = to_tflite(with_framing(model, classes=10), "dynamic")
right = plain.predict(frame(val_images), verbose=0).argmax(axis=1) == val_labels
bundle = save_bundle("digits", plain, tflite, mnist.LABELS, {"validation_accuracy": right.mean()})

# %% [markdown]
# We will change nothing more, so now we can use the test set. We score the exported file, with its
# framing. `.label` is the digit as text, or `None` if the model refuses, which counts as wrong.

# %%
from course_utils.export.classifier import Classifier

classify = Classifier(bundle).classify_whole  # the whole picture as one digit
_, (test_images, test_labels) = mnist.load_data()
answers = [classify(Image.fromarray(image)).label for image in test_images[:limit]]
test_accuracy = np.mean(np.array(answers) == test_labels[:limit].astype(str))
print(f"{test_accuracy:.2%} on MNIST's test set, from {len(tflite) / 1000:.0f} kB")

# %% [markdown]
# Over 99.2%, from a file of under 250 kB. Now try to break it. Draw small, or in a corner. Draw a
# house. Upload a photo in which one digit fills at least a third of the picture. [Lesson
# 13](13_whole_numbers.ipynb) goes on to numbers of several digits.

# %% tags=["live"]
DrawingPad(classify, strokes=SAMPLES[7])

# %% [markdown]
# ## Your turn: rescue a clothes model
#
# A shop trained a model on neat pictures of clothes. In use, it gets less than half right. Here are
# some sneakers from the training set, and the same things as they arrive in use. What differs?

# %%
(neat, kinds), _ = clothes.train_and_validation()
in_use, _ = clothes.carelessly_placed((neat, kinds))
show_images(neat[kinds == 7][:10], title="In training")
show_images(in_use[kinds == 7][:10], title="In use")

# %% [markdown]
# Train a model called `robust` on the neat pictures in `x_train`, with augmentation that makes them
# look like those in use. `x_val` holds pictures as they are in use. **Reach 73%** on held-out
# pictures of that kind. Choose only what you need from this lesson's layers and
# `layers.RandomFlip("horizontal")`, which swaps left and right in half of the pictures.

# %% tags=["exercise", "task"]
(x_train, y_train), neat_validation = clothes.train_and_validation()
x_val, y_val = clothes.carelessly_placed(neat_validation)
# <solution>
robust = keras.Sequential(
    [
        keras.Input((28, 28, 1)),
        layers.RandomFlip("horizontal"),
        layers.RandomTranslation(0.15, 0.15, fill_mode="constant"),
        layers.Rescaling(1 / 255),
        layers.Conv2D(16, 5, strides=2, activation="relu"),
        layers.Conv2D(32, 3, activation="relu"),
        layers.MaxPooling2D(),
        layers.Flatten(),
        layers.Dense(64, activation="relu"),
        layers.Dense(10, activation="softmax"),
    ]
)
robust.compile(
    keras.optimizers.Adam(0.003), "sparse_categorical_crossentropy", metrics=["accuracy"]
)
robust.fit(x_train, y_train, batch_size=64, epochs=10, validation_data=(x_val, y_val))
# </solution>

check("05.robust", robust)
# hint: There are two differences. Look at where each thing sits, and at which way the shoes point.
# hint: Put `RandomFlip("horizontal")` and `RandomTranslation` straight after the `Input`. The
#   things move by up to 4 pixels, which is about 0.15 of 28.
# hint: Augmented pictures take longer to learn. Try 10 epochs, with a learning rate of 0.003.

# %% [markdown]
# ## Quiz

# %% [markdown] tags=["quiz"]
# **1. A model is excellent on its test set and poor in your app. What do you do first?**
# - [ ] Train for longer | That makes it better at the pictures that it already reads.
# - [x] Look at its input | Put it beside a training image. Most such failures are visible at a
#   glance.
# - [ ] Try another kind of network | The dense network failed in just the same way.

# %% [markdown] tags=["quiz"]
# **2. Which augmentation would harm a digit model?**
# - [ ] Shifting by a pixel or two | A shifted 6 is still a 6.
# - [ ] Changing the pen's width | That keeps the label too.
# - [x] Turning half-way round | It would teach the model that some 9s are labelled 6. A mirror
#   image suits a shoe, but would harm digits too.

# %% [markdown] tags=["quiz"]
# **3. Why is the score on our made-up drawings too optimistic?**
# - [x] One program made both sets | They share its styles and its blind
#   spots. Other people will write in ways that it never does.
# - [ ] The very same drawings were trained on | They were not: the seeds differ. The leak is
#   subtler than that.
# - [ ] There are only 1,000 | That makes the score less exact, but not too high.

# %% [markdown]
# ## Recap
#
# - A score holds only for pictures like those it was measured on.
# - Find causes by changing one thing at a time, and by looking at what the model saw.
# - Close the gap from both sides: prepare new pictures as the training set was prepared, and widen
#   the training set.
# - Low confidence does not catch every doodle. Give the model a class for them.
# - Put the preparation inside the model that you ship.
#
# ## Next
#
# What was that `.tflite`? [06 · How small can a model get?](06_export.ipynb)

# %% tags=["results"]
from course_utils.runtime import record

record(
    mnist=causes["unchanged"],
    samples_right=score(cnn, samples, np.arange(10)),
    causes=causes,
    shifts=shifts,
    read_as_nine=read_as_nine,
    fixes=fixes,
    on_drawings=on_drawings,
    test_accuracy=test_accuracy,
    refused=refused,
    sure_of_doodles=np.mean(guesses.max(axis=1) > 0.9),
    validation_accuracy=right.mean(),
    kilobytes=len(tflite) / 1000,
    summary=f"{test_accuracy:.2%} on MNIST's test set, {model.count_params():,} parameters",
)
