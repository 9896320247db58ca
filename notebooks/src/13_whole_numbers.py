# %% [markdown]
# # 13 · Whole numbers: from classifying to finding
#
# The first thing that people write after one digit is two digits. A classifier cannot read them: it
# says *what* a picture shows, but not *where*, or *how many*. This lesson takes that step. It needs
# lesson 05.
#
# **You will** cut numbers apart by a simple rule and see where it fails. Then you train one network
# that reads a number without cutting it, and another that finds the numbers on a page.
#
# **Time:** about 75 minutes.

# %% tags=["parameters"]
profile = None  # "quick" does a little of everything, for tests
seed = 0  # another number gives other random choices
epochs = None  # for each network; None lets the lesson choose
strip_count = None  # how many made-up numbers the reader trains on
page_count = None  # how many made-up pages the finder trains on
data_dir = None  # a folder to search before any download
output_dir = None  # where results go; None is your course folder

# %%
from course_utils.runtime import start

run = start(profile, seed, data_dir, output_dir)
epochs = epochs or run.pick(full=3, quick=1)
strip_count = strip_count or run.pick(full=16_000, quick=320)
page_count = page_count or run.pick(full=6_000, quick=160)
val_count = run.pick(full=500, quick=40)

# %% tags=["imports"]
import keras
import numpy as np
from keras import layers, ops
from PIL import Image, ImageOps
from scipy import ndimage

from course_utils.data import clothes, mnist
from course_utils.exercises import check
from course_utils.export.bundle import open_bundle
from course_utils.export.classifier import Classifier
from course_utils.handwriting.finding import Contrast, numbers_tflite
from course_utils.handwriting.scenes import encode, make_pages, make_strips
from course_utils.handwriting.strokes import number_strokes, render
from course_utils.pad import DrawingPad
from course_utils.plots.diagrams import show_diagram
from course_utils.plots.images import show_columns, show_heat, show_images
from course_utils.plots.training import show_bars

# %% tags=["data"]
digits, val_digits = mnist.train_and_validation()
photos = []  # you can add paths of photos of things, as more examples of what is not a digit

# %% [markdown]
# ## Why a classifier cannot read 42
#
# We give three numbers to the course's digit model, which was trained as in lesson 05. If it has no
# answer, `.label` is `None`. Then `or` takes what comes after it: `.withheld`, which says why.

# %%
classify = Classifier(open_bundle()).classify_whole
drawings = [render(number_strokes(text), width=8) for text in ("4", "42", "710")]
said = [classify(drawing) for drawing in drawings]
show_images(drawings, [p.label or p.withheld for p in said], title="One answer for each picture")

# %% [markdown]
# It reads the 4. For the others it can only refuse or be wrong, because 42 is not one of its
# classes. More classes will not help: numbers of up to six digits would need a million classes. We
# have to use what numbers have in common, which is the same ten digits in different places.
#
# ## First idea: cut where the ink stops
#
# Pixels of ink that touch each other form a **connected component**. SciPy's `ndimage.label` gives
# each component its own number, and `find_objects` gives the rows and the columns that it covers,
# each as a range with a `.start` and a `.stop`. The rectangle round a thing is its **bounding
# box**.


# %%
def pieces(ink):
    numbered, _ = ndimage.label(ink, structure=np.ones((3, 3)))  # corners count as touching
    boxes = [(x.start, y.start, x.stop, y.stop) for y, x in ndimage.find_objects(numbered)]
    return sorted(boxes)  # left, top, right, bottom: so they sort from left to right


# %% [markdown]
# To read a number, cut out each piece and classify it. `"".join` puts the answers together as one
# text. Pieces that are not digits are left out.


# %%
def read_by_cutting(ink):
    picture = Image.fromarray(np.uint8(255 * ink))
    boxes = [box for box in pieces(ink) if box[3] - box[1] > 8]  # not the specks
    cut = [ImageOps.expand(picture.crop(box), 4) for box in boxes]  # with a black border
    return "".join(classify(piece).label or "" for piece in cut)


# %%
apart, touching = (render(number_strokes("2408", gap), width=6) for gap in (12, -3))
broken = np.array(apart)
broken[138:142] = 255  # as where a pen skips
trials = [apart, touching, Image.fromarray(broken)]
cut = [read_by_cutting(np.array(picture) < 128) for picture in trials]
show_images(trials, [text or "nothing" for text in cut], title="Read by cutting")

# %% [markdown]
# That is a fine result for ten lines of code, as long as the digits stand apart. But digits that
# touch are one piece, and a digit with a gap is two. We could add a rule for each fault, and then
# rules for ruled lines, shadows and boxes. Each new rule would break an old one. Instead, we will
# *make* pictures with all those faults, and let a network learn.
#
# ## Made-up data
#
# `make_strips` writes random numbers on random paper, with MNIST's digits and generated ones. Each
# **strip** is 32 pixels high. As the program wrote the number, it knows the right answer, so labels
# cost nothing. Some strips hold a doodle, a word or a photo, and their right answer is no text.

# %% tags=["reader"]
strips, texts = make_strips(strip_count, digits, seed, photos)

# %%
val_strips, val_texts = make_strips(val_count, val_digits, seed + 1_000)
show_images(strips[:12], [text or "(nothing)" for text in texts[:12]], title="Made-up strips")

# %% [markdown]
# The black areas around the paper hold -1, which means "beyond the edge of the picture". The
# course's `Contrast` layer has no weights. It subtracts the paper's shade and scales what is left,
# so that in its first channel, ink is near 1 whatever its colour. We count everything over 0.3 as
# ink, and score the cutting rule by the digits alone.


# %%
def only_digits(text):
    return [character for character in text if character.isdigit()]


def share_right(answers):
    pairs = zip(answers, val_texts, strict=True)
    return np.mean([only_digits(answer) == only_digits(text) for answer, text in pairs])


# %%
inks = np.array(Contrast()(val_strips))[..., 0] > 0.3
scores = {"cutting": share_right([read_by_cutting(ink) for ink in inks])}
print(f"Cutting gets every digit right on {scores['cutting']:.0%} of the strips")

# %% [markdown]
# Cutting reads fewer than half of the strips correctly.
#
# ## A network that slides
#
# A convolution applies the same filter at every place. Our classifiers then threw the places away,
# with `Flatten`. Leave that out, and the network gives an answer *for each place*. It
# is then **fully convolutional**, and takes a strip of any width.
#
# We call this network the **reader**. It shrinks the height to one row, but keeps a column for
# every four pixels of width. Each column gets 14 scores: for the ten digits, a decimal point, a
# comma, a space, and the **blank**, which means "nothing new here".

# %%
show_diagram("columns")

# %% [markdown]
# We build it with Keras's **functional** style: `layers.ReLU()(x)` makes a layer and applies it to
# `x`. At the end, we give `keras.Model` the input and the output. Sizes and strides can be pairs,
# `(height, width)`: a stride of `(2, 1)` halves the height and keeps the width. A convolution of
# size 1 is a dense layer that works on each place separately.


# %% tags=["reader", "finder"]
def block(x, filters, size=3, strides=1, padding="same"):
    x = layers.Conv2D(filters, size, strides, padding, use_bias=False)(x)
    return layers.ReLU()(layers.BatchNormalization(momentum=0.9)(x))


# %% tags=["reader"]
strip = keras.Input((32, None, 1))  # None: any width
x = block(Contrast()(strip), 32, 5, strides=2)  # 16 rows
x = block(block(x, 64, strides=2), 64)  # 8 rows
x = block(block(x, 96, strides=(2, 1)), 96)  # 4 rows
x = block(x, 160, (4, 1), padding="valid")  # 1 row
x = block(block(x, 144, (1, 5)), 144, (1, 3))  # each column looks at its neighbours
x = layers.Conv2D(14, 1)(x)
reader = keras.Model(strip, x[:, 0])  # take the one row

# %% [markdown]
# ### Exercise: from columns to text
#
# `columns` is a string with one character for each column. A digit is several columns wide, so its
# character may repeat. First merge equal neighbours into one, and then drop the blanks, written
# `_`. So `"_44__2_22_"` becomes `"422"`: only a blank between them keeps two equal digits apart.


# %% tags=["exercise"]
def collapse(columns):
    # <solution>
    text, previous = "", "_"
    for character in columns:
        if character not in (previous, "_"):
            text += character
        previous = character
    return text
    # </solution>


check("13.collapse", collapse)
# hint: Go through the characters, and remember the one before.
# hint: Keep a character if it is not a blank and differs from the one before. The one before can be
#   a blank, so update it at every step.

# %% [markdown]
# ## A loss that needs no positions
#
# Our labels say "422", but not which column should say what. `_4_2_2_` and `44_22_2` both collapse
# to "422", and either will do. The **CTC loss** (connectionist temporal classification) adds up the
# probabilities of all such sequences, and is low when the sum is high. Speech recognition uses it
# too. It wants raw scores, with no softmax, and labels as numbers in which 0 is the blank.

# %%
encode(["422", "0.5", ""])

# %% [markdown]
# So the digit 0 is stored as 1, the digit 1 as 2, and so on, with 11 for the decimal point. Short
# labels are filled up with zeros. The training is that of lesson 05, and takes a minute or two.


# %% tags=["reader", "finder"]
def optimizer_for(picture_count):
    schedule = keras.optimizers.schedules.CosineDecay(0.004, epochs * picture_count // 32)
    return keras.optimizers.AdamW(schedule, weight_decay=0.05)


# %% tags=["reader"]
reader.compile(optimizer_for(strip_count), keras.losses.CTC())
history = reader.fit(strips, encode(texts), batch_size=32, epochs=epochs)

# %% [markdown]
# Here is what each column says about four new strips.

# %%
alphabet = np.array(list("_0123456789., "))
column_scores = reader.predict(val_strips, verbose=0)
likeliest = alphabet[column_scores.argmax(axis=2)]  # look up each column's best number
show_columns(val_strips[:4], likeliest[:4], title="The likeliest character of each column")

# %% [markdown]
# Nobody told it where the digits are, yet it names each one near its place. Keras has the
# collapsing built in, as `ctc_decode`. It is in `ops`, which is Keras's own version of NumPy.

# %%
lengths = [32] * len(column_scores)  # how many columns each strip has
(decoded,), _ = ops.ctc_decode(column_scores, lengths, mask_index=0)  # 0 is the blank
read_texts = ["".join(alphabet[row[row > 0]]) for row in np.array(decoded)]  # -1 fills up a row
scores["sliding"] = share_right(read_texts)
show_bars(scores, title="Strips with every digit right", label="share of strips")

# %% [markdown]
# After that short training, it beats cutting by more than 20 points. Some of these strips are
# hard for a person, too.
#
# ## Finding the numbers on a page
#
# The reader needs a strip with writing of the right size. Saying where things are is called
# **object detection**. It also uses a fully convolutional network, but one that keeps rows as well
# as columns. We call one digit, letter or doodle a **mark**. This network, the **finder**, gives
# five values for each square of 4 by 4 pixels. The first says how near the square is to the middle
# of a mark. Drawn as a picture, that is a **heat map**. The other four say exactly where that
# middle is, and how wide and high the mark is.

# %% tags=["finder"]
pages, answers = make_pages(page_count, digits, seed, photos)  # 96 by 96 pixels


# %%
def worth_showing(heat):
    marks = (heat == 1).sum(axis=(1, 2))
    return np.flatnonzero((marks > 1) & (marks < 5) & (heat.mean(axis=(1, 2)) > 0.02))[:4]


# %%
ideal = answers[..., 0]
shown = worth_showing(ideal)  # four pages with a few large marks
show_heat(pages[shown], ideal[shown], [], title="Made-up pages, and the heat map to learn")

# %% [markdown]
# Each pair shows a page, and then the same page under its heat map. Each mark has a bright spot at
# its middle.
#
# To see a large digit whole, the network must shrink the page. To place a small one, it needs the
# detail back. So it goes down in size and then up again, with `UpSampling2D`, which doubles the
# height and width. On the way up, it adds what it saw at the same size on the way down. This shape
# is called a **U-Net**.

# %% tags=["finder"]
page = keras.Input((None, None, 1))
x = block(Contrast()(page), 16, 4, strides=2)
on_the_way_down = []
for filters in (24, 32, 48, 56):
    x = block(block(x, filters, strides=2), filters)
    on_the_way_down.append(x)

# %% tags=["finder"]
for earlier in reversed(on_the_way_down[:-1]):
    filters = earlier.shape[-1]
    x = layers.Conv2D(filters, 1)(x)  # as many channels as `earlier`, so that we can add them
    x = layers.UpSampling2D(interpolation="bilinear")(x)
    x = block(x + earlier, filters)
finder = keras.Model(page, layers.Conv2D(5, 1)(x))

# %% [markdown]
# A loss can be any function of the right answers and the outputs. Ours has three parts. For the
# heat map, each square answers a yes-or-no question. **Sigmoid** turns one raw score into a
# probability, and **binary cross-entropy** is the loss for that; `from_logits=True` has it apply
# the sigmoid itself. The second part is the error in the box, and the 8 makes it count more.
#
# The third part is each page's worst mistake. One false or missed mark spoils a whole answer, but
# it hardly shows in a mean over hundreds of squares.


# %% tags=["finder"]
def finder_loss(answers, outputs):
    near = answers[..., :1]
    where = ops.binary_crossentropy(near, outputs[..., :1], from_logits=True)
    box = near**2 * ops.abs(answers - outputs)[..., 1:]  # counts only near a mark's middle
    clear = (near == 0) | (near == 1)  # far from every mark, or right at a middle
    worst = ops.max(ops.where(clear, where, 0), axis=(1, 2))
    return ops.mean(where) + 8 * ops.mean(box) + 0.1 * ops.mean(worst)


# %% [markdown]
# The finder takes pages of any size, but it knows only what it has seen. On a small page, every
# square is near an edge. A finder that trains on those alone sees marks in the fur and leaves of a
# large photo. So we make some large pages too, and train on both sizes at once, in a model with two
# inputs that uses the same finder twice.

# %% tags=["finder"]
large_pages, large_answers = make_pages(page_count // 4, digits, seed + 1, photos, side=192)

# %% tags=["finder"]
sides = {"small": 96, "large": 192}
inputs = {size: keras.Input((side, side, 1), name=size) for size, side in sides.items()}
both = keras.Model(inputs, {size: finder(inputs[size]) for size in inputs})
both.compile(optimizer_for(page_count), {"small": finder_loss, "large": finder_loss})

# %% [markdown]
# Each batch has 32 small pages and 8 large ones, picked at random. `yield` hands `fit` one batch,
# and waits there until the next is needed. The batches never run out, so `steps_per_epoch` says how
# many make an epoch.


# %% tags=["finder"]
def batches():
    rng = np.random.default_rng(seed)
    while True:
        small, large = rng.choice(len(pages), 32), rng.choice(len(large_pages), 8)
        x = {"small": pages[small], "large": large_pages[large]}
        yield x, {"small": answers[small], "large": large_answers[large]}


# %% tags=["finder"]
history = both.fit(batches(), steps_per_epoch=page_count // 32, epochs=epochs)

# %%
new_pages, new_answers = make_pages(100, val_digits, seed + 1_000)
heat = np.array(ops.sigmoid(finder(new_pages)[..., 0]))
shown = worth_showing(new_answers[..., 0])
show_heat(new_pages[shown], heat[shown], [], title="New pages, and the finder's heat map")

# %% [markdown]
# Its spots are dimmer and wider than the ideal ones, but they lie on the writing. The brightest
# square of each spot gives one bounding box, from its other four values.
#
# ### Exercise: how good is a box?
#
# Detectors are scored by **intersection over union** (IoU): the area that two boxes share, divided
# by the area that they cover together. It is 1 for equal boxes, and 0 for boxes that do not meet. A
# box is `(left, top, right, bottom)`.


# %% tags=["exercise"]
def iou(a, b):
    areas = (a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1])
    # <solution>
    width = max(min(a[2], b[2]) - max(a[0], b[0]), 0)
    height = max(min(a[3], b[3]) - max(a[1], b[1]), 0)
    return width * height / (areas - width * height)
    # </solution>


check("13.iou", iou)
# hint: The shared box starts at the larger of the two lefts, and ends at the smaller of the rights.
# hint: If the boxes do not meet, its width or its height is negative: `max(width, 0)` makes that 0.
#   `areas` counts the shared part twice, so subtract it once.

# %% [markdown]
# ## Both together, on the pad
#
# `numbers_tflite` puts the two networks in one file. `Classifier` then finds the marks, joins
# neighbours into numbers, cuts a strip for each and reads it. For a digit that stands alone, it
# also asks the digit model.

# %% tags=["export"]
tflite = numbers_tflite(finder, reader)

# %% tags=["live"]
yours = Classifier(open_bundle(), tflite)
DrawingPad(yours.classify, strokes=number_strokes("42"))

# %% [markdown]
# Write a long number, and let some digits touch. Try two lines, a doodle, and a photo of a page.
# Your networks trained for only a few minutes, so expect mistakes.
#
# The course has its own copy of both networks, trained in the same way on at least 20 times as many
# pictures, and with 2,000 cats and dogs as `photos`. Lesson 07's app uses it. Let us compare it
# with yours, on drawings of three digits.

# %%
wanted = [str(number) for number in np.random.default_rng(seed).integers(100, 1_000, 100)]
written = [render(number_strokes(text, gap=4), width=7) for text in wanted]

# %%
on_pad = {}
for name, networks in {"yours": tflite, "the course's": None}.items():
    read = Classifier(open_bundle(), networks).classify
    on_pad[name] = np.mean(np.array([read(drawing).label for drawing in written]) == wanted)
show_bars(on_pad, title="Made-up pad drawings read correctly", label="share of numbers")

# %% [markdown]
# Yours read more than half of them, and the course's at least 95%. These drawings are tidy and come
# from our own program, so that is optimistic. The course's `docs/benchmarks.md` has scores for real
# handwriting.
#
# ## Your turn: read a shelf of clothes
#
# Each picture, of shape `(28, 96, 1)`, is a shelf with one to three things on it, at random places.
# Its label lists their kinds from left to right, as 1 to 10, filled up with zeros. So it is ready
# for the CTC loss, and needs no `encode`.

# %%
shelves, kinds = clothes.on_shelves(clothes.train_and_validation()[0], 4)
show_images(shelves, kinds, title="Shelves, and their labels", columns=2)

# %% [markdown]
# Train a network called `shelf_reader` that gives 11 raw scores for each column: one for the blank,
# and ten for the kinds. **Get 50%** of new shelves completely right. In a `Sequential` model:
#
# 1. Scale the pixels, and shrink the height to one row with convolutions, as the reader does.
# 2. Remove the row's axis. If the last convolution has 64 filters, `layers.Reshape((-1, 64))` turns
#    `(1, columns, 64)` into `(columns, 64)`.
# 3. End with `layers.Dense(11)`, which works on each column separately.
#
# TensorFlow may print a line with "error" and `tfg.While` when a notebook trains a second CTC
# model. You can ignore it.

# %% tags=["exercise", "task"]
x_train, y_train = clothes.on_shelves(clothes.train_and_validation()[0], 5_000)
# <solution>
shelf_reader = keras.Sequential(
    [
        keras.Input((28, 96, 1)),
        layers.Rescaling(1 / 255),
        layers.Conv2D(16, 4, strides=2, padding="same", activation="relu"),
        layers.Conv2D(32, 3, strides=2, padding="same", activation="relu"),
        layers.BatchNormalization(momentum=0.9),
        layers.Conv2D(64, (7, 5), strides=(1, 2), activation="relu"),
        layers.BatchNormalization(momentum=0.9),
        layers.Reshape((-1, 64)),
        layers.Dense(11),
    ]
)
shelf_reader.compile(keras.optimizers.Adam(0.004), keras.losses.CTC())
shelf_reader.fit(x_train, y_train, batch_size=32, epochs=5)
# </solution>

check("13.shelf_reader", shelf_reader)
# hint: Two convolutions with `strides=2` and `padding="same"` leave 7 rows. One with a size of
#   `(7, 5)` and no padding then leaves one row, and sees most of a thing's width. Try 16, 32 and 64
#   filters.
# hint: End with `Reshape` and `Dense(11)`, with no softmax, and use `keras.losses.CTC()`.
# hint: CTC is slow to start. Put `layers.BatchNormalization(momentum=0.9)` after the convolutions,
#   and train for five epochs with a learning rate of 0.004.

# %% [markdown]
# ## Quiz

# %% [markdown] tags=["quiz"]
# **1. Why can the reader take strips of any width?**
# - [ ] It squeezes them to one width | That would make the digits of a long number too narrow.
# - [x] It has only convolutions | The same filters slide along, and a wider strip just gives more
#   columns.
# - [ ] It has a class for each number | It has 14 classes, however long the number is.

# %% [markdown] tags=["quiz"]
# **2. Without the blank, which number would be impossible to read?**
# - [x] 100 | The two zeros would merge into one. A blank between them keeps them apart.
# - [ ] 101 | Different neighbours do not merge.
# - [ ] 7 | A run of sevens gives one 7.

# %% [markdown] tags=["quiz"]
# **3. The reader fails on real receipts with a stamp across the total. What do you try first?**
# - [ ] A rule that rubs out stamps | It will also rub out some digits, and the next fault will need
#   another rule.
# - [ ] More epochs | It cannot learn about stamps from strips that have none.
# - [x] Stamps in the made-up strips | Then score it on real receipts that it has not trained on.

# %% [markdown]
# ## Recap
#
# - A classifier gives one answer for a picture. A fully convolutional network gives one for each
#   place.
# - Cutting by connected ink works until things touch or break.
# - CTC learns a sequence from labels that have no positions.
# - A detector learns a heat map and boxes, and is scored by IoU.
# - Made-up data has free labels. Only real data can tell you how good the result is.
#
# ## Next
#
# If you came from lesson 05, go on with [06 · How small can a model get?](06_export.ipynb) The
# other two further lessons are [11 · Scale](11_scale.ipynb) and [12 · Without the
# helpers](12_without_helpers.ipynb).

# %% tags=["results"]
from course_utils.runtime import record

marks = new_answers[..., 0]
record(
    said=[prediction.label for prediction in said],
    cut=cut,
    scores=scores,
    on_pad=on_pad,
    heat_on_marks=heat[marks > 0.5].mean(),
    heat_elsewhere=heat[marks == 0].mean(),
    kilobytes=len(tflite) / 1000,
    summary=f"{scores['sliding']:.0%} of strips read, against {scores['cutting']:.0%} by cutting",
)
