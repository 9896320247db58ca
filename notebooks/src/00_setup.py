# %% [markdown]
# # 00 · Setup: can a computer learn to read in a minute?
#
# Try to write the rules that tell a handwritten 4 from a 9. "A 9 has a closed loop": but so do many
# 4s, and many 9s do not. Nobody has ever finished that list. So we do something else: show the
# computer thousands of examples with the right answers, and let it find the rules. That is
# **machine learning**. When the answer is one of a fixed set of names, the job is **image
# classification**.
#
# **You will** check that your set-up works, train a model that reads digits, and learn how the
# exercises work.
#
# **Time:** about 15 minutes.
#
# Each lesson is a **notebook**: text, and grey **cells** of Python. Once you have it open in
# JupyterLab or Colab, you can change the cells and run them, one at a time, from top to bottom.
# There, **Shift+Enter** runs a cell and moves to the next. The first cells are alike in every
# lesson: they hold a few settings, and load the libraries.

# %% tags=["parameters"]
profile = None  # "quick" does a little of everything, for tests
seed = 0  # another number gives other random choices
epochs = None  # passes over the examples; None lets the lesson choose
data_dir = None  # a folder to search before any download
output_dir = None  # where results go; None is your course folder

# %%
from course_utils.runtime import start

run = start(profile, seed, data_dir, output_dir)
epochs = epochs or 1

# %% [markdown]
# ## Your tools
#
# **TensorFlow** does fast arithmetic on large tables of numbers. **Keras** is the friendly layer on
# top, in which we describe models. `course_utils` belongs to this course, and does chores such as
# loading files and drawing.

# %% tags=["imports"]
import platform

import keras
import tensorflow as tf
from keras import layers

from course_utils.data import mnist
from course_utils.exercises import check
from course_utils.plots.images import show_images
from course_utils.plots.training import show_bars

# %%
print("Python    ", platform.python_version())
print("TensorFlow", tf.__version__)
print("Keras     ", keras.__version__)
print("GPUs      ", len(tf.config.list_physical_devices("GPU")))

# %% [markdown]
# A **GPU** is a graphics card, which can speed training up. Zero is fine: every lesson is made for
# an ordinary laptop, and uses a GPU by itself if it finds one.
#
# ## The whole workflow in ten lines
#
# You are not meant to understand these lines yet. Run them, and watch the accuracy climb.

# %%
(images, labels), (new_images, new_labels) = mnist.train_and_validation()  # 1. data
model = keras.Sequential([keras.Input((28, 28, 1)), layers.Rescaling(1 / 255)])  # 2. build
model.add(layers.Conv2D(16, 5, strides=2, activation="relu"))
model.add(layers.Flatten())
model.add(layers.Dense(10, activation="softmax"))
model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
model.fit(images, labels, batch_size=64, epochs=epochs)  # 3. train
probabilities = model.predict(new_images, batch_size=500, verbose=0)  # 4. use
answers = probabilities.argmax(axis=1)
show_images(new_images[:10], answers, title="Digits that it has never seen, and its answers")

# %% [markdown]
# You have just trained a **neural network**. A **model** is a function with adjustable numbers
# inside it, and a neural network is a model made of simple steps called **layers**. The numbers
# began random. **Training** moved them a little, again and again, towards the right answer for each
# of 55,000 examples. That right answer is the example's **label**.
#
# Ten digits prove little, so let us count how many of the 5,000 unseen ones it reads correctly.
# That share, or fraction, is its **accuracy**.

# %%
accuracy = (answers == new_labels).mean()
print(f"{accuracy:.1%} right")

# %% [markdown]
# About 96%, from a few seconds of training. Guessing would give 10%. The accuracy that `fit` showed
# was lower, because it is an average over the whole of training. (`answers` is an **array**, a kind
# of list from the NumPy library. `==` compares two arrays item by item, and `.mean()` gives the
# share of `True`.)
#
# ## What an answer looks like
#
# The model does not really say "5". It gives each of the ten possible answers, the **classes**, a
# **probability**: a number from 0 to 1, with the ten adding up to 1. `argmax` then picks the
# position of the largest. Here is the digit about which it was least sure.

# %%
largest = probabilities.max(axis=1)  # each digit's largest probability
unsure = largest.argmin()  # the position of the smallest of those
show_images(new_images[[unsure]], title=f"Labelled {new_labels[unsure]}")
spread = dict(zip(mnist.LABELS, probabilities[unsure], strict=True))
show_bars(spread, title="The model's ten probabilities", label="probability")

# %% [markdown]
# No class gets even half of the probability. Would you have done better?
#
# ## How exercises work
#
# Replace the `...` with your own code and run the cell. The `check` line tries your answer, and
# tells you if it is right or what is wrong. It calls your function with small data of its own, so
# use the function's arguments, and not the lesson's variables. Below each exercise are hints, and
# then the solution: click to open them, one at a time. A blank exercise never stops the rest of a
# lesson.
#
# ### Exercise: count the mistakes
#
# Given two arrays of the same length, return how many answers differ from their labels. Afterwards,
# try `count_mistakes(answers, new_labels)` in a new cell: the **+** button at the top adds one.


# %% tags=["exercise"]
def count_mistakes(answers, labels):
    # <solution>
    return (answers != labels).sum()
    # </solution>


check("00.count_mistakes", count_mistakes)
# hint: `answers == labels` compares the two arrays item by item, and gives an array of `True` and
#   `False`. Which operator asks whether they differ?
# hint: Python counts `True` as 1, so `.sum()` of such an array is the number of `True`s.

# %% [markdown]
# And here are some of those mistakes. Looking at them is a habit worth forming today. Indexing with
# an array of `True` and `False`, as in `new_images[wrong]`, keeps the items marked `True`.

# %%
wrong = answers != new_labels
captions = [f"label {new_labels[i]}\nsaid {answers[i]}" for i in range(len(wrong)) if wrong[i]]
show_images(new_images[wrong][:20], captions, title=f"20 of its {wrong.sum()} mistakes")

# %% [markdown]
# Some are badly written, but you can read most of them at a glance. There is plenty of room to
# improve.
#
# ## When something goes wrong
#
# The **kernel** is the Python process behind the notebook. It remembers whatever you ran, in the
# order in which you ran it.
#
# | What you see | What to do |
# |---|---|
# | `NameError` | A cell above has not run. Run the cells from the top. |
# | `[*]` beside a cell | It is still working. The ■ button stops it. |
# | Results that make no sense | Restart the kernel (in Colab, the session) and run all. |
# | An error from an `import` | Run `course doctor` in a terminal. It says how to fix it. |
#
# Your numbers may differ a little from those in the text. Training involves chance, and computers
# round differently.
#
# ## Quiz
#
# Decide first, and then click your answer.

# %% [markdown] tags=["quiz"]
# **1. Where did the model's rules for telling digits apart come from?**
# - [ ] They are built into Keras | Keras knows nothing about digits. The same lines could learn to
#   tell shoes from shirts.
# - [x] From the labelled examples | Training adjusted the model's numbers until its answers matched
#   the labels.
# - [ ] From the lines that list the layers | Those set the model's shape. Before `fit`, it could
#   only guess.

# %% [markdown] tags=["quiz"]
# **2. Why did we measure accuracy on digits that the model had not trained on?**
# - [ ] There were too many training digits to score | Scoring them would take a second. It would
#   just tell us less.
# - [x] It could have memorised the others | A model is only useful on new pictures, so that is
#   where we measure it.
# - [ ] They are harder | They are the same kind of digit. What matters is that they are new.

# %% [markdown]
# ## Recap
#
# - Every project has the same steps: get **data**, **build** a model, **train** it, **evaluate** it
#   on new examples, and put it to **use**.
# - A classifier gives a probability for each class. Its answer is the largest.
# - Judge a model on examples that it has not seen, and look at its mistakes.
#
# ## Next
#
# Lessons 01 to 04 take those steps slowly, and reach 99%. In 05 to 07 the model learns to read
# *your* handwriting and moves to your phone. In 08 to 10 you classify photos, ending with your own.
# From lesson 02 on, you train a model yourself in every lesson, and each of those three parts ends
# with a project. Lesson 11 scales it all up, lesson 12 shows how to work without the course's
# helpers, and lesson 13 reads whole numbers.
#
# It begins with the data: [01 · What does a picture look like to a computer?](01_data.ipynb)

# %% tags=["results"]
from course_utils.runtime import record

record(accuracy=accuracy, least_decided=probabilities[unsure].max(), examples=len(images))
