# %% [markdown]
# # 01 · Data: what does a picture look like to a computer?
#
# A model never sees a picture. It sees numbers, and most failures in machine learning come from
# numbers that are not what someone assumed: the wrong shape, the wrong range, the wrong label. This
# lesson teaches you to look.
#
# **You will** open an image as a table of numbers, learn the NumPy that the course needs, load the
# same digits in the three forms that you will meet online, split them so that your scores are
# honest, and feed them to a model in batches.
#
# **Time:** about 50 minutes.

# %% tags=["parameters"]
profile = None  # "quick" does a little of everything, for tests
seed = 0  # another number gives other random choices
kaggle_csv = None  # the path of Kaggle's train.csv; on Windows write it as r"C:\data\train.csv"
data_dir = None  # a folder to search before any download
output_dir = None  # where results go; None is your course folder

# %%
from course_utils.runtime import start

run = start(profile, seed, data_dir, output_dir)

# %% tags=["imports"]
import keras
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
import tensorflow as tf

from course_utils.data import mnist
from course_utils.exercises import check
from course_utils.plots.diagrams import show_diagram
from course_utils.plots.images import show_images, show_numbers

# %% [markdown]
# ## Seventy thousand digits
#
# **MNIST** is a collection of digits handwritten by American census workers and school students,
# assembled by Yann LeCun, Corinna Cortes and Christopher Burges. Online you will see it loaded with
# `keras.datasets.mnist.load_data()`. Our copy gives the same arrays, with no download.

# %%
(images, labels), (test_images, test_labels) = mnist.load_data()
show_images(images[:30], labels, title="The first 30 digits and their labels")

# %% [markdown]
# `images` is a NumPy **array**: a block of numbers, all of one type. Ask three things of any new
# array: its shape, its type and its range.

# %%
print("shape:", images.shape)
print("type: ", images.dtype)
print("range:", images.min(), "to", images.max())

# %% [markdown]
# The **shape** gives the length of each direction, or **axis**: 60,000 images, each of 28 rows and
# 28 columns. The type, or **dtype**, is `uint8`: whole numbers from 0 to 255, one byte each. Each
# number is a **pixel**, one dot of the picture. Here is the first image with all 784 written out.

# %%
show_numbers(images[0], title=f"images[0], labelled {labels[0]}")

# %% [markdown]
# 0 is black paper, 255 is full ink, and the greys between soften the edges. Notice that the ink is
# *light* on *dark*, that the digit is centred, and that it has a margin. Every MNIST digit is like
# that. Yours will not be, which is the story of lesson 05.
#
# ## The NumPy that you need
#
# Five ideas cover most of the NumPy in this course. Come back here whenever a line puzzles you.
#
# **1. Indexing.** Give an index or a slice for each axis, with commas between. Rows come first, and
# are counted from the top. `:` means all, `::3` means every third, and `::-1` means all, backwards.
#
# **2. Arithmetic** works on every number at once, with no loop. `255 - five` takes each pixel from
# 255.

# %%
five = images[0]
edits = {"five[:14]": five[:14], "five[:, ::-1]": five[:, ::-1], "255 - five": 255 - five}
show_images(list(edits.values()), list(edits), title="Crop, mirror, invert")

# %% [markdown]
# **3. Axes.** `sum`, `mean` and `max` work along an axis, and *the axis that you name disappears*.
# You can name several, as in `axis=(0, 1)`. `argmax` and `argmin` work along an axis too. They give
# the position of the largest or smallest number, and not the number itself.

# %%
small = np.array([[1, 5, 3], [10, 20, 30]])
print("sum of each row:    ", small.sum(axis=1))
print("sum of each column: ", small.sum(axis=0))
print("argmax of each row: ", small.argmax(axis=1))

# %% [markdown]
# **4. Choosing.** A comparison gives an array of `True` and `False`, called a **mask**. As an
# index, it keeps the items marked `True`. `True` counts as 1, so a mask's sum is a count and its
# mean is a share. A list of positions works as an index too.

# %%
is_seven = labels == 7
print(is_seven.sum(), "sevens, which is a share of", is_seven.mean().round(3))
print("only the sevens:  ", images[is_seven].shape)
print("the labels at positions 2, 0 and 4:", labels[[2, 0, 4]])

# %% [markdown]
# **5. Changing shape.** `reshape` lays the same numbers out in a new shape. Indexing with `None`
# adds an axis of length 1, which turns one image into a set of one. `np.concatenate` joins arrays
# end to end.

# %%
print("one long row:", five.reshape(784).shape)
print("a set of one:", five[None].shape)
print("two sets joined:", np.concatenate([images, test_images]).shape)

# %% [markdown]
# ### Exercise: the average digit
#
# Return the mean of all the images whose label is `digit`. The result is one blurry image.


# %% tags=["exercise"]
def average_of(images, labels, digit):
    # <solution>
    return images[labels == digit].mean(axis=0)
    # </solution>


check("01.average_of", average_of)
# hint: First keep the right images, with a mask. That gives an array of shape `(n, 28, 28)`.
# hint: You want the first axis to disappear, so use `.mean(axis=0)`.

# %% [markdown]
# ## Channels
#
# A colour pixel needs three numbers, for red, green and blue. These are its **channels**, and they
# form one more axis, the last.

# %%
from skimage.data import chelsea

cat = chelsea()
print(cat.shape)
parts = [cat, cat[:, :, 0], cat[:, :, 1], cat[:, :, 2]]
show_images(parts, ["all three", "red", "green", "blue"], title="A photo is three grey images")

# %% [markdown]
# The orange fur is bright in the red channel and dark in the blue. So this is all that an image is:

# %%
show_diagram("pixels")

# %% [markdown]
# Keras wants the channel axis even when there is only one channel, so a set of images always has
# the shape `(images, height, width, channels)`. We add it with `None`, and `...` stands for all the
# axes before it. (This `...` is real code, not a blank to fill.)

# %%
images[..., None].shape

# %% [markdown]
# ## Scaling
#
# Networks learn best from small numbers, such as 0 to 1, so pixels are divided by 255 first. That
# needs a type with fractions, and `float32` is the usual one. Whole-number types also hold a trap:
# they start again from 0 after 255, with no warning.

# %%
pixel = np.array([200], dtype="uint8")
print("as uint8:  ", pixel + pixel)
print("as float32:", pixel.astype("float32") + pixel)

# %% [markdown]
# ### Exercise: make images ready for Keras
#
# Turn an array of shape `(n, 28, 28)` and type `uint8` into one of shape `(n, 28, 28, 1)` and type
# `float32`, in which 0 stays 0 and 255 becomes 1.


# %% tags=["exercise"]
def prepare(images):
    # <solution>
    return images[..., None].astype("float32") / 255
    # </solution>


check("01.prepare", prepare)
# hint: There are three steps: add an axis, change the type, divide. All three appear above.
# hint: Start from `images[..., None]`, then use `.astype("float32")`.

# %% [markdown]
# From now on we leave that division to the model, as its first layer: `layers.Rescaling(1 / 255)`.
# Then it travels with the model to your phone, and nobody can forget it. So do not divide the
# images yourself as well, or they are scaled twice.
#
# ## Are the classes balanced?
#
# If nine pictures in ten were 1s, a model could score 90% by always saying "1". So count before you
# trust an accuracy. **Seaborn** is a plotting library that counts for you.

# %%
chart = sns.countplot(x=labels)
chart.set(title="How many of each digit?", xlabel="label", ylabel="images")
plt.show()

# %%
counts = np.bincount(labels)  # how many 0s, how many 1s, and so on
commonest = counts.max() / len(labels)
print(f"Always answering the commonest digit scores {commonest:.1%}")

# %% [markdown]
# The classes are close to **balanced**, and that lazy **baseline** scores only about 11%. Any real
# model has to beat it.
#
# ## Three sets, three jobs
#
# | Set | Its job | At school |
# |---|---|---|
# | **Training set** | the model learns from it | homework |
# | **Validation set** | *you* learn from it, to choose between models | a mock exam |
# | **Test set** | it reports the final score, once | the real exam |

# %%
show_diagram("splits")

# %% [markdown]
# Why three? If you try twenty models and keep the one with the best score, part of that score is
# luck, and you have picked the luck too. Only a set that played no part in the choice can tell you
# how good the winner is. Examples that are kept out of training are called **held-out**.
#
# MNIST comes with a test set of 10,000. We put that away until lesson 04, and set aside 5,000 of
# the rest for validation. This helper does the slicing, and adds the channel axis.

# %%
(train_images, train_labels), (val_images, val_labels) = mnist.train_and_validation()
print("training:  ", train_images.shape)
print("validation:", val_images.shape)
print("test:      ", test_images[..., None].shape)

# %% [markdown]
# ### Exercise: split a sorted data set
#
# Slicing works because MNIST is already in a random order. Your own photos will be sorted, all the
# cats and then all the dogs, so a slice would hold only cats. Write a function that takes the
# number of examples and returns two arrays of positions: a random 80% for training, and the other
# 20% for validation. It must give the same split each time. `rng` makes random numbers, and its
# **seed** fixes which ones. `rng.permutation(count)` gives all the positions in a random order.


# %% tags=["exercise"]
def split(count):
    rng = np.random.default_rng(0)  # a fixed seed makes the "random" choices repeatable
    # <solution>
    order = rng.permutation(count)
    cut = round(0.8 * count)
    return order[:cut], order[cut:]
    # </solution>


check("01.split", split)
# hint: Give the shuffled positions a name, and take two slices of that one array.
# hint: A slice needs a whole number, so cut at `round(0.8 * count)`.

# %% [markdown]
# ## Two ways to write a label
#
# So far a label is a whole number, which Keras calls **sparse**. The other way is **one-hot**: ten
# numbers, with a 1 at the label's position. It looks just like the output of a perfect model.

# %%
print(labels[:3])
print(keras.utils.to_categorical(labels[:3], 10))

# %% [markdown]
# They say the same thing, but you must tell Keras which you have. That is the only difference
# between `"sparse_categorical_crossentropy"` from lesson 00 and `"categorical_crossentropy"`. An
# error about the shapes of `target` and `output` usually means that the two were mixed up.
#
# ## Batches, with tf.data
#
# A model learns from a few dozen examples at a time: a **batch**. One pass through all the examples
# is an **epoch**. **tf.data** builds a **pipeline**, a chain of steps that serves the batches. The
# number given to `shuffle` is how many examples it mixes at a time, so we give it all of them.

# %%
batches = (
    tf.data.Dataset.from_tensor_slices((train_images, train_labels))  # (image, label) pairs
    .shuffle(len(train_images))  # a new order in every epoch
    .batch(32)
    .prefetch(2)  # get the next batches ready while the model works
)
print(len(batches), "batches per epoch")

# %%
batch_images, batch_labels = next(iter(batches))
print(batch_images.shape, batch_labels.shape)
show_images(batch_images[:10], batch_labels.numpy(), title="The start of one batch")

# %% [markdown]
# Run that cell again and you get other digits. What comes out is a **tensor**, TensorFlow's kind of
# array; `.numpy()` turns it into NumPy's.
#
# That reshuffling hides a trap. Some tutorials split a shuffled pipeline with `take` (the first so
# many) and `skip` (the rest). Try it on the numbers 0 to 99:

# %%
shuffled = tf.data.Dataset.range(100).shuffle(100)
held_out = set(shuffled.take(20).as_numpy_iterator())
trained_on = set(shuffled.skip(20).as_numpy_iterator())
print(len(held_out & trained_on), "of the 20 held-out examples are also in the training set")

# %% [markdown]
# Each pass shuffles again, so most of the "unseen" examples get trained on. This is a **leak**, and
# it makes a model look better than it is. So never use `take` and `skip` after a pipeline's
# `shuffle`. Split the examples once, as you did above, and then give each set a pipeline of its
# own.
#
# ### Exercise: build a pipeline
#
# Return a pipeline of `(images, labels)` batches of the given size, shuffled so that each epoch
# puts different examples together.


# %% tags=["exercise"]
def make_batches(images, labels, size):
    # <solution>
    pairs = tf.data.Dataset.from_tensor_slices((images, labels))
    return pairs.shuffle(len(images)).batch(size)
    # </solution>


check("01.make_batches", make_batches)
# hint: Begin with `tf.data.Dataset.from_tensor_slices((images, labels))`. Note the double brackets.
# hint: The order matters. Shuffling after `.batch` only changes the order of whole batches.

# %% [markdown]
# ## The same digits from TensorFlow Datasets
#
# **TensorFlow Datasets** (TFDS) is a catalogue of hundreds of data sets, each served as a tf.data
# pipeline with a description. It normally downloads them; `prepare_mnist` gives it our copy
# instead.

# %%
import tensorflow_datasets as tfds

from course_utils.data.mnist_tfds import prepare_mnist

(tfds_train, tfds_val), info = tfds.load(
    "mnist",
    split=["train[5000:]", "train[:5000]"],
    as_supervised=True,  # (image, label) pairs, not dictionaries
    with_info=True,
    data_dir=prepare_mnist(),
)
print(info.features)
print(len(tfds_train), "for training and", len(tfds_val), "for validation")

# %%
tfds_images, tfds_labels = next(iter(tfds_train.batch(10)))
show_images(tfds_images, tfds_labels.numpy(), title="Ten digits from TFDS")

# %% [markdown]
# These slices are safe, because they are cut from files in a fixed order. That order is TFDS's own,
# so its 5,000 are not our 5,000: never mix splits from two sources.
#
# ## The same digits as a Kaggle CSV
#
# Kaggle, a site for machine learning contests, hands MNIST out as a **CSV** file: a table as text,
# with a row for each image. Unless you set `kaggle_csv` at the top, we write a small one in the
# same layout. **pandas** is the library for tables.

# %%
csv_file = kaggle_csv or run.scratch / "train.csv"
if not kaggle_csv:
    table = pd.DataFrame(images[:500].reshape(500, 784)).add_prefix("pixel")
    table.insert(0, "label", labels[:500])
    table.to_csv(csv_file, index=False)
pd.read_csv(csv_file, nrows=3).iloc[:, [0, 1, 2, 153, 154, 155, 156, -1]]

# %% [markdown]
# Those are a few of the 785 columns: the label, then the image's 28 rows laid end to end. `reshape`
# folds them up again. The course's reader does that, and also copes with files that have been
# through a spreadsheet.

# %%
from course_utils.data.digit_csv import read_digit_csv

csv_images, csv_labels = read_digit_csv(csv_file)
print(csv_images.shape)
show_images(csv_images[:10], csv_labels, title="Ten rows of the CSV, as pictures")

# %% [markdown]
# One warning: Kaggle's training file mixes in digits from MNIST's test set. Train on one and test
# on the other, and you have another leak.
#
# ## Quiz

# %% [markdown] tags=["quiz"]
# **1. What is the shape of a batch of 16 colour photos, each 200 pixels wide and 100 high?**
# - [ ] `(16, 200, 100, 3)` | Rows come before columns, so the height is first.
# - [x] `(16, 100, 200, 3)` | Images, height, width, channels.
# - [ ] `(16, 3, 100, 200)` | PyTorch puts channels there. Keras puts them last.

# %% [markdown] tags=["quiz"]
# **2. You want to know whether 5 or 10 epochs give the better model. Which set decides?**
# - [ ] The training set | More training nearly always scores better there, even when the model is
#   only memorising.
# - [x] The validation set | Choosing is its job.
# - [ ] The test set | Once it has helped you choose, its score is no longer an honest report.

# %% [markdown] tags=["quiz"]
# **3. A model for a rare illness is 98% accurate. What do you ask first?**
# - [x] How many of the examples are healthy? | If 98% are, always answering "healthy" scores the
#   same.
# - [ ] Were the labels one-hot? | That changes how labels are written, and not the score.
# - [ ] How large were the batches? | That affects training, but not what 98% means.

# %% [markdown]
# ## Recap
#
# - A set of images is an array of shape `(images, height, width, channels)`. Check its shape, type
#   and range, and look at it.
# - Train on one set, choose on a second, and report on a third. Split once, before any shuffling
#   pipeline.
# - tf.data shuffles, batches and prefetches.
# - Arrays, TFDS and CSV are three ways to store the same numbers.
#
# ## Next
#
# Now for something to feed them to: [02 · How can a network see a shape?](02_build.ipynb)

# %% tags=["results"]
from course_utils.runtime import record

record(
    shape=images.shape,
    commonest=commonest,
    sizes=[len(train_images), len(val_images), len(test_images)],
    tfds_sizes=[len(tfds_train), len(tfds_val)],
    leaked=len(held_out & trained_on),
    red_and_blue=[cat[..., 0].mean(), cat[..., 2].mean()],
    csv_matches=np.array_equal(csv_images, images[:500]),
)
