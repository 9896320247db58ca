# %% [markdown]
# # 04 · Evaluate: how good is it, really?
#
# "99% accurate" sounds like the end of the story. But give or take how much? On which digits does
# it fail? And does it know when it is wrong?
#
# **You will** score a model on the test set with an honest margin of error, find out what it
# confuses, catch it being sure about nonsense, look inside its layers, and write a Kaggle
# submission. Then you train and judge a model of your own.
#
# **Time:** about an hour.

# %% tags=["parameters"]
profile = None  # "quick" does a little of everything, for tests
seed = 0  # another number gives other random choices
kaggle_csv = None  # the path of Kaggle's test.csv; on Windows write it as r"C:\data\test.csv"
data_dir = None  # a folder to search before any download
output_dir = None  # where results go; None is your course folder

# %%
from course_utils.runtime import start

run = start(profile, seed, data_dir, output_dir)

# %% tags=["imports"]
import keras
import numpy as np
import pandas as pd
from keras import layers
from scipy.stats import binomtest

from course_utils.data import hand_signs, mnist
from course_utils.exercises import check
from course_utils.export.bundle import digits_bundle
from course_utils.plots.images import show_channels, show_images
from course_utils.plots.training import show_bars, show_confusion

# %% [markdown]
# ## The exam
#
# Every choice so far was made on the validation set. Now that the choosing is over, we can open the
# test set. It reports, and never chooses: if you went back and tuned the model to raise this score,
# the score would stop being honest.

# %%
model = digits_bundle().load_keras()
images, labels = mnist.test_set()

# %%
probabilities = model.predict(images, batch_size=500, verbose=0)
answers = probabilities.argmax(axis=1)
right = answers == labels
print(f"{right.mean():.2%} right: {(~right).sum()} mistakes in {len(labels):,} digits")

# %% [markdown]
# ## Give or take
#
# It scores about 99% if it is your model from lesson 03, and more if it is the course's own. (`~`
# swaps `True` and `False`.) But these 10,000 digits are a sample, and another 10,000 would give a
# slightly different score. A **95% confidence interval** is a range worked out so that, 19 times in
# 20, it holds the accuracy that you would get on endless digits of the same kind. Give SciPy's
# `binomtest` the number right and the total, and `proportion_ci` returns the low and high ends.
# `"wilson"` names the formula.

# %%
low, high = binomtest(right.sum(), len(right)).proportion_ci(method="wilson")
print(f"between {low:.2%} and {high:.2%}")

# %% [markdown]
# The margin is less than a third of a point each way. So when one blog reports 99.2% and another
# 99.3%, do not be too impressed by the second. With fewer test images the margin grows fast. Here
# it is for the same accuracy on smaller test sets:

# %%
for count in (10_000, 1_000, 100):
    interval = binomtest(round(0.99 * count), count).proportion_ci(method="wilson")
    print(f"99% of {count:>6,}: between {interval.low:.1%} and {interval.high:.1%}")

# %% [markdown]
# ### Exercise: a margin you can work out yourself
#
# If the model makes at least 30 mistakes, the margin for an accuracy $a$ on $n$ examples is close
# to $1.96\sqrt{a(1-a)/n}$. Write it as a function: $a$ is `accuracy`, $n$ is `count`, and Python
# needs a `*` for each multiplication.


# %% tags=["exercise"]
def margin(accuracy, count):
    # <solution>
    return 1.96 * np.sqrt(accuracy * (1 - accuracy) / count)
    # </solution>


check("04.margin", margin)
# hint: `np.sqrt` takes a square root. Accuracy is a fraction here: 0.99, not 99.
# hint: The division by `count` goes inside the square root, and the 1.96 outside.

# %% [markdown]
# ## What does it confuse?
#
# A **confusion matrix** has a row for each true label and a column for each answer. Right answers
# fall on the diagonal, so everything else is a mistake.

# %%
confusion = np.zeros((10, 10), int)
for label, answer in zip(labels, answers, strict=True):
    confusion[label, answer] += 1
show_confusion(confusion, mnist.LABELS, title="The test set: mistakes in orange")

# %%
mistakes = confusion.copy()
np.fill_diagonal(mistakes, 0)
label = mistakes.max(axis=1).argmax()
answer = mistakes[label].argmax()
print(f"Its commonest mistake: {mistakes.max()} times, it read a {label} as a {answer}")

# %% [markdown]
# The mistakes are not spread evenly. They gather on pairs that are one stroke apart.
#
# The matrix also gives two scores for each class. **Recall** reads along a row: of all the real 9s,
# how many did it find? **Precision** reads down a column: of all that it called 9, how many were? A
# test for an illness needs high recall, so that it misses nobody. A spam filter needs high
# precision, so that it throws away no real mail.

# %%
scores = pd.DataFrame(
    {
        "recall": confusion.diagonal() / confusion.sum(axis=1),
        "precision": confusion.diagonal() / confusion.sum(axis=0),
    }
)
(100 * scores.T).round(1)

# %% [markdown]
# Every digit is above 95% on both, so the overall score hides no neglected class. With unbalanced
# data it often does.
#
# ### Exercise: an accuracy that counts rare classes equally
#
# **Balanced accuracy** is the mean of the classes' recalls, so each class counts equally, however
# rare. Work it out from a confusion matrix.


# %% tags=["exercise"]
def balanced_accuracy(confusion):
    # <solution>
    return (confusion.diagonal() / confusion.sum(axis=1)).mean()
    # </solution>


check("04.balanced_accuracy", balanced_accuracy)
# hint: First get one recall for each class, as in the table above.
# hint: Recall divides the diagonal by each row's total, `confusion.sum(axis=1)`. Then take
#   `.mean()`.

# %% [markdown]
# ## The worst mistakes
#
# For these digits, the model gave the true label the lowest probability. `argsort` gives the
# positions that would sort an array, smallest first.

# %%
worst = probabilities[np.arange(len(labels)), labels].argsort()[:20]
captions = [f"label {labels[i]}\nsaid {answers[i]}" for i in worst]
show_images(images[worst], captions, title="The twenty worst answers")

# %% [markdown]
# Cover the captions and try them yourself. Some are broken strokes, and on some you may agree with
# the model. When the worst mistakes look like these, there is little left to improve. When they are
# easy pictures with something in common, you have found what to fix.
#
# ## Softmax is not confidence
#
# The largest probability is often called the model's **confidence**. On digits like those it
# trained on, it does mean something:

# %%
confidence = probabilities.max(axis=1)
typical = {"right answers": confidence[right].mean(), "wrong answers": confidence[~right].mean()}
show_bars(typical, title="It is less sure when it is wrong", label="mean confidence")

# %% [markdown]
# Now show it things that are not digits at all: capital letters.

# %%
from PIL import Image, ImageDraw

letters = []
for letter in "ACEFHJKLMNPRTUVWXY":
    picture = Image.new("L", (28, 28))
    ImageDraw.Draw(picture).text((14, 14), letter, 255, anchor="mm", font_size=24, stroke_width=0.5)
    letters.append(np.array(picture)[..., None])
letters = np.array(letters)

# %%
guesses = model.predict(letters, verbose=0)
captions = [f"{guess.argmax()} ({guess.max():.0%})" for guess in guesses]
show_images(letters, captions, title="Not one of these is a digit", columns=6)

# %% [markdown]
# It calls every letter a digit, and some with more than 70% confidence. It has no choice: softmax
# shares 100% among the ten classes, and "none of these" is not among them. Confidence means "more
# like this digit than the other nine". It says nothing about whether the picture is a digit.
#
# ### Exercise: know when to ask a person
#
# A post office can pass doubtful digits to a human. Keep only the answers whose confidence is at
# least `threshold`, and return two numbers: the share of answers kept, and the accuracy among
# those.


# %% tags=["exercise"]
def when_sure(probabilities, labels, threshold):
    # <solution>
    kept = probabilities.max(axis=1) >= threshold
    right = probabilities.argmax(axis=1) == labels
    return kept.mean(), right[kept].mean()
    # </solution>


check("04.when_sure", when_sure)
# hint: Make two arrays of `True` and `False`: which answers are kept, and which are right.
# hint: `right[kept]` picks out the kept ones, and `.mean()` of such an array is the share of
#   `True`s.

# %% [markdown]
# ## Inside the network
#
# In lesson 02 you made a filter by hand. Here are some that the first layer found for itself. The
# captions only number the filters, and are not digits.

# %%
convolutions = [layer for layer in model.layers if isinstance(layer, layers.Conv2D)]
filters = convolutions[0].get_weights()[0]  # height, width, channels in, filters
show_channels(filters[:, :, 0, :], title="Filters of the first convolution")

# %% [markdown]
# They are rougher than yours, but look for a streak of one colour beside the other: those detect
# edges and strokes, at various angles. Nobody asked for that. It is simply what helped.
#
# To see what they do to a digit, build a second model that shares these layers, but gives out every
# convolution's result. Those are the feature maps of lesson 02. Confusingly, they too are called
# **activations**. It starts from the same input, so the pixels are scaled just as in training.

# %%
inside = keras.Model(model.inputs[0], [layer.output for layer in convolutions])
activations = inside(images[:1])
show_images(images[:1], title=f"The input: a {labels[0]}")

# %%
for number, maps in enumerate(activations, 1):
    show_channels(maps[0], title=f"Convolution {number}: 8 of {maps.shape[-1]} maps", most=8)

# %% [markdown]
# In the first maps you can still see the 7, each picking out a different edge of it. The later maps
# have fewer pixels, and are harder to read: a dark red spot there means something like "a corner,
# about here". A map that stays empty is a filter that found nothing in this digit.
#
# ## A Kaggle submission
#
# Kaggle's Digit Recognizer contest gives you `test.csv`, with pixels and no labels, and wants a
# file of answers. Unless you set `kaggle_csv` at the top, we make a stand-in from 100 of our
# digits.

# %%
from course_utils.data.digit_csv import read_digit_csv

csv_file = kaggle_csv or run.scratch / "test.csv"
if not kaggle_csv:
    pd.DataFrame(images[:100].reshape(100, 784)).add_prefix("pixel").to_csv(csv_file, index=False)
unlabelled, _ = read_digit_csv(csv_file)

# %%
entries = model.predict(unlabelled[..., None], batch_size=500, verbose=0).argmax(axis=1)
submission = pd.DataFrame({"ImageId": range(1, len(entries) + 1), "Label": entries})
submission.head(3)

# %%
from course_utils.runtime.colab import download

submission_file = run.fresh("submission.csv")
submission.to_csv(submission_file, index=False)
download(submission_file)

# %% [markdown]
# Without labels you cannot score that file; only Kaggle can. And its score will be optimistic:
# Kaggle drew its test file from all of MNIST, so our model has trained on many of those very
# digits. The honest figure is the one at the top of this page.
#
# ## Your turn: train a model, and judge it
#
# These are colour photos of hands that sign the numbers 0 to 9, made small. The training and
# validation photos come from different people.

# %%
(some_hands, signs), _ = hand_signs.train_and_validation(size=32)
show_images(some_hands[:10], signs, title="New data: hand signs, 32 × 32 × 3")

# %% [markdown]
# Train a CNN called `hands` that **reaches 72%** on held-out photos. Then judge it on the 400
# validation photos, and give two findings. The check starts only when all three blanks are filled,
# so until then use `evaluate` on `x_val` and `y_val`.
#
# - `interval`: the low and high ends of the 95% confidence interval for its accuracy, as a pair of
#   fractions such as `(0.766, 0.843)`
# - `weakest`: the sign with the lowest recall

# %% tags=["exercise", "task"]
(x_train, y_train), (x_val, y_val) = hand_signs.train_and_validation(size=32)
# <solution>
hands = keras.Sequential([keras.Input((32, 32, 3)), layers.Rescaling(1 / 255)])
for filter_count in (16, 32):
    hands.add(layers.Conv2D(filter_count, 3, activation="relu"))
    hands.add(layers.MaxPooling2D())
hands.add(layers.Flatten())
hands.add(layers.Dense(10, activation="softmax"))
hands.compile(optimizer="adam", loss="sparse_categorical_crossentropy", metrics=["accuracy"])
hands.fit(x_train, y_train, epochs=15, verbose=0)

is_right = hands.predict(x_val, verbose=0).argmax(axis=1) == y_val
interval = binomtest(is_right.sum(), len(is_right)).proportion_ci(method="wilson")
recalls = [is_right[y_val == sign].mean() for sign in range(10)]
weakest = np.argmin(recalls)
# </solution>

check("04.hands", hands, interval, weakest)
# hint: The input is `(32, 32, 3)` this time. Two convolutions, each with pooling, and about 15
#   epochs are enough.
# hint: Make a mask, `is_right`, of the validation photos that it gets right. `binomtest` turns the
#   mask's sum and length into the interval.
# hint: The recall of sign 3 is `is_right[y_val == 3].mean()`. Work out all ten, and use
#   `np.argmin`.

# %% [markdown]
# ## Quiz

# %% [markdown] tags=["quiz"]
# **1. Model A scores 94% on 100 test photos, and model B scores 96%. Which is better?**
# - [ ] B | That is a difference of two photos. The margin on 100 is about 4 points each way.
# - [x] You cannot tell | The intervals overlap almost entirely. You need more photos.
# - [ ] A, as B has probably memorised | Nothing here suggests that. Neither has seen the test
#   photos.

# %% [markdown] tags=["quiz"]
# **2. A model calls nearly everything a 7. What are its scores for 7?**
# - [x] High recall, low precision | It finds all the real 7s, but most of what it calls 7 is not.
# - [ ] Low recall, high precision | That would be a model that says 7 only when it is certain.
# - [ ] Both high | Its column for 7 is full of mistakes, and precision counts those.

# %% [markdown] tags=["quiz"]
# **3. You show the model a photo of a cat, and it says "8" with 95% confidence. What went wrong?**
# - [ ] It needs more epochs | More training on digits will never teach it about cats.
# - [ ] The cat must look very like an 8 | It only needs to look more like an 8 than like the other
#   nine.
# - [x] It has only ten answers | Confidence means little on pictures unlike
#   the training set.

# %% [markdown]
# ## Recap
#
# - Use the test set only to report, never to choose. Quote its score with an interval.
# - The confusion matrix, recall and precision show what one number hides. The worst mistakes show
#   why.
# - Confidence is only meaningful on pictures like the training set.
# - Early filters find edges, and later layers combine them.
#
# ## Next
#
# You now know the whole job, from arrays to a reported score. Do it alone, in [project
# A](project_A_clothes.ipynb).
#
# After that: the test digits come from the same collection as the training digits, and yours do
# not. [05 · Why can't it read my handwriting?](05_handwriting.ipynb)

# %% tags=["results"]
from course_utils.runtime import record

record(
    accuracy=right.mean(),
    interval=[low, high],
    weakest_class=scores.min().min(),
    typical=typical,
    surest_letter=guesses.max(),
    first_label=labels[0],
    entries_agree=np.array_equal(entries[:100], answers[:100]),
)
