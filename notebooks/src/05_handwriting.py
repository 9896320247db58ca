# %% [markdown]
# # 05 · Handwriting: why can't it read mine?
#
# Most tutorials stop at 99%. Then you draw a digit for the model, and it gets it wrong. What
# happened to the 99%? Finding out is the most useful skill in this course, because every model
# meets this on its first day in the real world.
#
# **You will** break a good model with your own handwriting, measure each cause, and fix them one at
# a time.
#
# **Time:** about an hour.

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

# %% tags=["imports"]
import keras
import numpy as np
import tensorflow as tf
from keras import layers

from course_utils.data import mnist
from course_utils.exercises import check
from course_utils.handwriting.framing import find_ink, frame, with_framing
from course_utils.handwriting.strokes import SAMPLES, make_pictures, render
from course_utils.pad import DrawingPad
from course_utils.plots.images import show_images
from course_utils.plots.training import show_bars, show_lines

# %%
(images, labels), (val_images, val_labels) = mnist.train_and_validation(run.pick(None, 8_000))

# %% [markdown]
# ## A good model to break
#
# We will train several models today, all with the one-cycle schedule and label smoothing of lesson
# 03. `AdamW` is Adam with a gentle pull of every weight towards zero, another guard against
# overfitting. `change` is a function to apply to each batch, which we need later.


# %% tags=["recipe"]
def train(model, images, labels, epochs=1, change=lambda batch: batch):
    pairs = tf.data.Dataset.from_tensor_slices((images, np.eye(10, dtype="float32")[labels]))
    batches = pairs.shuffle(len(images)).batch(128, drop_remainder=True)
    batches = batches.map(lambda x, y: (change(x), y)).prefetch(4)
    steps = epochs * len(batches)
    one_cycle = keras.optimizers.schedules.CosineDecay(
        0.0, steps - steps // 8, warmup_target=0.01, warmup_steps=steps // 8
    )
    optimizer = keras.optimizers.AdamW(one_cycle, weight_decay=0.05, beta_1=0.85, beta_2=0.99)
    loss = keras.losses.CategoricalCrossentropy(label_smoothing=0.1)
    model.compile(optimizer, loss, metrics=["accuracy"], steps_per_execution=16)
    model.fit(batches.with_options(run.data_options), epochs=epochs)
    return model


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
            layers.Dense(128),
            layers.BatchNormalization(momentum=0.8),
            layers.ReLU(),
            layers.Dense(10, activation="softmax"),
        ]
    )


# %%
def score(model, images, labels):
    return np.mean(np.argmax(model(images, training=False), axis=1) == labels)


cnn = train(small_cnn(), images, labels, epochs=run.pick(2, 1))
print(f"{score(cnn, val_images, val_labels):.1%} on MNIST's validation digits")

# %% [markdown]
# About 99%. Now draw a digit, with a mouse, pen or finger. The pad gives us a picture, and we do
# what most tutorials do: shrink it to 28 by 28 and ask the model. The bars show its probabilities,
# and the small square is what it saw.


# %%
def shrink(picture):
    return np.array(picture.convert("L").resize((28, 28)))[..., None]  # "L" means grey


def read_shrunk(picture):
    seen = shrink(picture)
    return cnn(seen[None], training=False)[0], seen


# %% tags=["live"]
DrawingPad(read_shrunk, strokes=SAMPLES[7])

# %% [markdown]
# (The pad appears only in a running notebook.) Here is the same trial on ten built-in drawings.

# %%
samples = np.array([shrink(render(strokes)) for strokes in SAMPLES.values()])
answers = np.argmax(cnn(samples, training=False), axis=1)
show_images(samples, answers, title="Ten clear digits, and what a 99% model makes of them")

# %% [markdown]
# Most are wrong. To measure the damage we need many more, so the course makes up pad drawings, in
# many styles, sizes, places and pen widths.

# %%
from PIL import Image

drawings, drawing_labels = make_pictures(run.pick(1_000, 200), seed=1_000 + seed, widths=(4, 20))
shrunk = np.array([shrink(Image.fromarray(drawing)) for drawing in drawings])
fixes = {"only shrunk": score(cnn, shrunk, drawing_labels)}
print(f"{fixes['only shrunk']:.1%} right")
show_images([*drawings[:10], *val_images[val_labels.argsort()[250::500]]], title="Pad, then MNIST")

# %% [markdown]
# Under 30%. The model is not broken: these pictures are just unlike its training set. That is
# called **distribution shift**. How many differences can you see between the two rows?
#
# ## Four suspects
#
# A fair experiment changes one thing at a time. So take the validation digits, which it reads well,
# and give them one feature of the drawings each.

# %%
halved = tf.image.resize(val_images, (14, 14), antialias=True)
suspects = {
    "unchanged": val_images,
    "dark on light": 255 - val_images,
    "4 pixels aside": np.roll(val_images, 4, axis=2),
    "half the size": np.pad(halved, [(0, 0), (7, 7), (7, 7), (0, 0)]),
    "thinner pen": np.minimum(val_images, np.roll(val_images, 1, axis=2)),
}
show_images([digits[0] for digits in suspects.values()], list(suspects), title="One change each")

# %%
causes = {name: score(cnn, digits, val_labels) for name, digits in suspects.items()}
show_bars(causes, title="What each change costs", label="accuracy")

# %% [markdown]
# To you these are all the same digit. To the model, colour and size are ruinous, a small shift
# costs more than ten points, and the pen hardly matters. Light ink is not *better* than dark: the
# colours only have to match between training and use.
#
# ## "A dense network would do better"
#
# You may read online that CNNs ignore where things are and which way up, so they mix up 6 and 9,
# and that a dense network would read drawings better. We can test that.

# %%
dense = keras.Sequential([keras.Input((28, 28, 1)), layers.Rescaling(1 / 255), layers.Flatten()])
dense.add(layers.Dense(256, activation="relu"))
dense.add(layers.Dense(10, activation="softmax"))
dense = train(dense, images, labels, epochs=run.pick(2, 1))

# %%
moved = [np.roll(val_images, pixels, axis=2) for pixels in range(6)]
rivals = {"CNN": cnn, "dense": dense}
shifts = {name: [score(m, digits, val_labels) for digits in moved] for name, m in rivals.items()}
show_lines(shifts, title="The same digits, moved", x_label="pixels", y_label="accuracy", first=0)

# %%
upside_down = val_images[val_labels == 6][:, ::-1, ::-1]
read_as_nine = score(cnn, upside_down, 9)
print(f"The CNN reads {read_as_nine:.0%} of upside-down 6s as 9")

# %% [markdown]
# The claim fails twice. The dense network does worse at every shift. And an upside-down 6 *is* a 9:
# a network blind to orientation would still say 6, but ours reads most upside-down 6s as 9. Both
# networks suffer from the same thing: they have only ever seen centred digits.
#
# ## Fix 1: match the colours

# %%
fixes["+ inverted"] = score(cnn, 255 - shrunk, drawing_labels)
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
# hint: Use `np.median(image)`, and compare it with 127.

# %% [markdown]
# ## Fix 2: frame it as MNIST did
#
# MNIST's makers scaled every digit to span 20 pixels, with smooth edges, and placed it with its
# **centre of mass**, the point on which the ink would balance, in the middle of the 28. We must do
# just the same. We call this **framing**.
#
# ### Exercise: the centre of mass
#
# It is the mean position of the ink, with each pixel counted in proportion to its value. Return it
# as `(row, column)`.


# %% tags=["exercise"]
def centre_of_mass(ink):
    rows, columns = np.indices(ink.shape)  # each pixel's own row, and its own column
    # <solution>
    return (rows * ink).sum() / ink.sum(), (columns * ink).sum() / ink.sum()
    # </solution>


check("05.centre_of_mass", centre_of_mass)
# hint: A weighted mean is the sum of value times weight, divided by the sum of the weights.
# hint: The row is `(rows * ink).sum() / ink.sum()`.

# %% [markdown]
# The course's `frame` does that, after a first step, `find_ink`, which estimates the paper's
# brightness around each pixel and keeps what stands out. Here it is on a hard case: a small digit
# on ruled paper, in shadow.

# %%
photo = np.array(render(SAMPLES[3], width=7, size=96), "float32")
photo[8::16] *= 0.85  # ruled lines
photo *= np.linspace(0.9, 0.45, 96)  # a shadow
stages = [photo, 255 * find_ink(photo[None])[0], frame(photo[None])[0]]
show_images(stages, ["photo", "ink", "framed"], title="Framing, step by step")

# %%
framed = frame(drawings)
fixes["+ framed"] = score(cnn, framed, drawing_labels)
print(f"{fixes['+ framed']:.1%} right")

# %% [markdown]
# Over 90%, with the very same model. What is it still getting wrong?

# %%
answers = np.argmax(cnn(framed, training=False), axis=1)
wrong = answers != drawing_labels
captions = [f"{a}, not {b}" for a, b in zip(answers[wrong], drawing_labels[wrong], strict=True)]
show_images(framed[wrong][:20], captions, title="Mistakes that framing does not fix")

# %% [markdown]
# Mostly styles that MNIST's American writers seldom used, such as a 1 with a long upstroke and a 9
# with a hook. We cannot bring these drawings any closer to the training set. So we bring the
# training set closer to them.
#
# ## Fix 3: augmentation
#
# **Augmentation** changes each training image a little, differently every time, in ways that keep
# its label. Keras has layers for it, such as `RandomRotation` and `RandomZoom`. But turning,
# stretching, slanting and shifting are all one kind of change, an **affine transform**, so it is
# faster and sharper to do them in one go. You need not follow the arithmetic. To see what it does,
# try `stddev=0.3` in place of `0.1` and look at the picture below, then put it back.


# %% tags=["recipe"]
def augment(batch):
    count = tf.shape(batch)[0]
    # [[1, 0], [0, 1]] changes nothing. A little noise on it turns, stretches and slants.
    matrix = tf.eye(2) + tf.random.normal((count, 2, 2), stddev=0.1)
    keep_centred = 13.5 - 13.5 * tf.reduce_sum(matrix, axis=2, keepdims=True)
    shift = keep_centred + tf.random.normal((count, 2, 1), stddev=0.8)
    numbers = tf.pad(tf.reshape(tf.concat([matrix, shift], 2), (count, 6)), [(0, 0), (0, 2)])
    batch = keras.ops.image.affine_transform(tf.cast(batch, "float32"), numbers)
    # Pushing the soft edges towards ink or towards paper makes the pen fatter or finer.
    push, edge = tf.unstack(tf.random.uniform((2, count, 1, 1, 1)))
    return tf.clip_by_value(batch + push * (batch - 200 * edge), 0, 255)


# %%
show_images(augment(images[[1] * 10]), title="One training digit, ten times")

# %%
augmented = train(small_cnn(), images, labels, epochs=run.pick(2, 1), change=augment)
fixes["+ augmented"] = score(augmented, framed, drawing_labels)
print(f"{fixes['+ augmented']:.1%} right")

# %% [markdown]
# A little better. Augmentation is for training only: never score a model on randomly changed
# images.
#
# ### Exercise: augment with a Keras layer
#
# Make a layer that turns digits by up to about 15 degrees either way, and fills the corners with
# black. `layers.RandomRotation(factor, fill_mode=...)` takes a fraction of a whole turn, and fills
# by `"reflect"` or with a `"constant"`.

# %% tags=["exercise"]
# <solution>
turn = layers.RandomRotation(15 / 360, fill_mode="constant")
# </solution>

check("05.turn", turn)
# hint: A whole turn is 360 degrees.
# hint: By default it fills the corners with a mirror image. You want `fill_mode="constant"`.

# %% [markdown]
# ## Fix 4: add what is missing
#
# No slant will put an upstroke on a 1. For new styles you need new examples. Real ones are best; we
# make ours up, with another seed, and frame them.

# %% tags=["recipe"]
generated = generated or run.pick(full=6_000, quick=1_500)
extra_pictures, extra_labels = make_pictures(generated, seed=seed)
all_images = np.concatenate([images, frame(extra_pictures)])
all_labels = np.concatenate([labels, extra_labels])

# %% [markdown]
# More varied data can feed a larger network, so this one has four convolutions, each with batch
# normalisation. It also trains for longer, about a minute.

# %% tags=["recipe"]
keras.utils.set_random_seed(seed)
model = keras.Sequential([keras.Input((28, 28, 1)), layers.Rescaling(1 / 255)], name="digits")
for step in [
    [layers.Conv2D(32, 5, strides=2, padding="same", use_bias=False)],
    [layers.Conv2D(48, 3, use_bias=False), layers.MaxPooling2D()],
    [layers.Conv2D(80, 3, padding="same", use_bias=False)],
    [layers.Conv2D(112, 3, use_bias=False)],
]:
    for layer in [*step, layers.BatchNormalization(momentum=0.9), layers.ReLU()]:
        model.add(layer)
for layer in [layers.Flatten(), layers.Dropout(0.2), layers.Dense(10, activation="softmax")]:
    model.add(layer)
model = train(model, all_images, all_labels, epochs or run.pick(full=4, quick=1), change=augment)

# %%
fixes["+ more styles, larger CNN"] = score(model, framed, drawing_labels)
show_bars(fixes, title="Reading the made-up drawings", label="accuracy")

# %% [markdown]
# Over 98%. Be suspicious of that last bar, though: the same program made the drawings that we
# trained on and the ones that we scored. The real test is handwriting from real people. The
# course's benchmarks page has that, and so do you, just below.
#
# ## Ship the framing with the model
#
# If framing stayed in this notebook, every app would have to rewrite it, and get it slightly wrong.
# So `with_framing` puts it in front of the model, and the two go into one `.tflite` file. The next
# lesson explains that format.

# %%
from course_utils.export.bundle import save_bundle
from course_utils.export.convert import to_tflite

tflite = to_tflite(with_framing(model), "dynamic")
scores = {"validation_accuracy": score(model, val_images, val_labels)}
bundle = save_bundle("digits", model, tflite, mnist.LABELS, scores)

# %% [markdown]
# All choices are made, so the test set can report, through the exported file, framing and all.

# %%
from course_utils.export.classifier import Classifier

reader = Classifier(bundle)
test_images, test_labels = (part[: run.pick(None, 1_000)] for part in mnist.load_data()[1])
answers = [reader.classify(Image.fromarray(image)).label for image in test_images]
test_accuracy = np.mean(np.array(answers) == test_labels.astype(str))
print(f"{test_accuracy:.2%} on MNIST's test set, from {len(tflite) / 1000:.0f} kB")

# %% [markdown]
# At least 99.5%, our best score on MNIST so far. Now try to break it. Draw
# small, or in a corner. Write on paper and upload a photo.


# %% tags=["live"]
def read_framed(picture):
    prediction = reader.classify(picture)
    return prediction.probabilities, prediction.seen


DrawingPad(read_framed, strokes=SAMPLES[7])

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
# - [x] Turning half-way round | It would teach the model that some 9s are labelled 6.

# %% [markdown] tags=["quiz"]
# **3. Why is the score on our made-up drawings too kind?**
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
    test_accuracy=test_accuracy,
    validation_accuracy=scores["validation_accuracy"],
    kilobytes=len(tflite) / 1000,
    summary=f"{test_accuracy:.2%} on MNIST's test set, {model.count_params():,} parameters",
)
