# %% [markdown]
# # 09 · Fine-tune: when is it worth unfreezing?
#
# In the last lesson the backbone stayed frozen. Letting it learn too is called **fine-tuning**, and
# most tutorials present it as the next step up. It is slower, and there are two ways to get it
# badly wrong. Does it pay?
#
# **You will** see how a ResNet is built, fine-tune it safely, compare it with a small network
# trained from scratch, and use a TensorFlow Hub module.
#
# **Time:** about 75 minutes.

# %% tags=["parameters"]
profile = None  # "quick" does a little of everything, for tests
seed = 0  # another number gives other random choices
epochs = None  # of each training step; None lets the lesson choose
hub_handle = None  # the address of a published Hub or Kaggle module, in place of our own
data_dir = None  # a folder to search before any download
output_dir = None  # where results go; None is your course folder

# %%
from course_utils.runtime import start

run = start(profile, seed, data_dir, output_dir)
epochs = epochs or run.pick(full=5, quick=1)
limit = run.pick(full=None, quick=50)  # validation photos; None is all of them

# %% tags=["imports"]
import keras
import matplotlib.pyplot as plt
import numpy as np
import tensorflow as tf
from keras import layers

from course_utils.backbones import load_backbone
from course_utils.data import hand_signs, mnist
from course_utils.exercises import check
from course_utils.plots.diagrams import show_diagram
from course_utils.plots.images import show_images
from course_utils.plots.training import live_curves, show_bars

# %% [markdown]
# ## A harder job
#
# On cats and dogs, the frozen backbone left almost nothing to gain. So we take a job that ImageNet
# did not prepare it for, the signs for 0 to 9 in sign language, and allow ourselves only five
# photos of each.

# %%
(signs, labels), (val_signs, val_labels) = hand_signs.train_and_validation(96)
validation = val_signs[:limit], val_labels[:limit]
rng = np.random.default_rng(seed)

# %%
chosen = []
for sign in range(10):
    positions = np.flatnonzero(labels == sign)
    chosen.extend(rng.permutation(positions)[:5])
show_images(signs[chosen[::5]], labels[chosen[::5]], title="One of the five photos of each sign")

# %% [markdown]
# The sign is not always the number of fingers: 3, 6, 7, 8 and 9 each raise three. We validate on
# 400 photos of other people's hands. With so few training photos, every model gets augmentation,
# and one epoch shows it each photo eight times.

# %%
few = tf.data.Dataset.from_tensor_slices((signs[chosen], labels[chosen]))
few = few.shuffle(50).repeat(8).batch(10)
augment = [layers.RandomRotation(0.04), layers.RandomTranslation(0.1, 0.1), layers.RandomZoom(0.2)]
LOSS = "sparse_categorical_crossentropy"

# %% [markdown]
# ## The score to beat
#
# A **baseline** is the simple method that a harder one must beat. Ours is a small CNN from scratch.
# To be fair to it, we give it twice as many epochs as the backbone will get in all. (`*augment`
# puts that list's layers in one by one.)

# %%
small = keras.Sequential([keras.Input((96, 96, 3)), layers.Resizing(48, 48), *augment])
small.add(layers.Rescaling(1 / 127.5, offset=-1))
for filters in (16, 32, 64):
    small.add(layers.Conv2D(filters, 3, activation="relu"))
    small.add(layers.MaxPooling2D())
small.add(layers.Flatten())
small.add(layers.Dense(10, activation="softmax"))

# %%
rate = keras.optimizers.schedules.CosineDecay(0.002, 4 * epochs * len(few))
small.compile(keras.optimizers.Adam(rate), LOSS, metrics=["accuracy"])
small.fit(few, epochs=4 * epochs, verbose=0)
scores = {"small CNN from scratch": small.evaluate(*validation, verbose=0)[1]}
print(f"Baseline: {scores['small CNN from scratch']:.1%}")

# %% [markdown]
# ## What is inside a ResNet?
#
# Our backbone is ResNet-18. Very deep stacks of layers are hard to train, and a **ResNet** solves
# that with shortcuts. In a **residual block**, two convolutions work out a *change*, which is added
# to the block's input. A block that has nothing to add can pass its input on, and gradients flow
# back along the shortcut to the early layers.

# %%
show_diagram("residual")

# %% [markdown]
# The input is used twice, so a `Sequential` list cannot describe this. Keras's **functional API**
# can. You call each layer, like a function, on the result of an earlier one. Then you tell
# `keras.Model` where the path starts and ends.

# %%
x = keras.Input((8, 8, 16))
change = layers.Conv2D(16, 3, padding="same", activation="relu")(x)
change = layers.Conv2D(16, 3, padding="same")(change)
block = keras.Model(inputs=x, outputs=layers.Add()([x, change]))

# %% [markdown]
# To see the shortcut work, set all the block's weights to zero.

# %%
block.set_weights([np.zeros_like(weights) for weights in block.get_weights()])
maps = rng.random((1, 8, 8, 16))
passes_through = np.allclose(block(maps), maps)
print("The output equals the input:", passes_through)

# %% [markdown]
# ResNet-18 is eight such blocks, in four stages. Early stages find edges and textures, which suit
# every job. The last is the most specialised for ImageNet's classes, and holds three quarters of
# the weights. With the functional API we can leave it out: we make a model that ends after the
# third stage, whose output keras-hub calls `"P4"`.

# %%
_, scaling, resnet = load_backbone("resnet-18", 96).layers
three_stages = keras.Model(resnet.input, resnet.pyramid_outputs["P4"])
backbone = keras.Sequential([keras.Input((96, 96, 3)), scaling, three_stages])
print(f"{backbone.count_params():,} of {resnet.count_params():,} parameters kept")

# %% [markdown]
# ## Step 1: the head first
#
# A new head knows nothing, and its large, random gradients would damage an unfrozen backbone. So
# always begin with the backbone frozen. Augmentation changes the photos every time, so we cannot
# compute the features once, and we train one whole model.

# %%
backbone.trainable = False
model = keras.Sequential([keras.Input((96, 96, 3)), *augment, backbone, layers.Flatten()])
model.add(layers.Dense(10, activation="softmax"))
head_rate = keras.optimizers.schedules.CosineDecay(0.001, epochs * len(few))
model.compile(keras.optimizers.Adam(head_rate), LOSS, metrics=["accuracy"])

# %%
curves = live_curves("Step 1: only the head learns")
frozen = model.fit(few, validation_data=validation, epochs=epochs, callbacks=[curves], verbose=0)
scores["frozen backbone"] = frozen.history["val_accuracy"][-1]
after_step_1 = model.get_weights()

# %% [markdown]
# The head gets most of its training photos right, but does clearly worse on other hands.
#
# ## Step 2: unfreeze, but keep BatchNorm frozen
#
# Here is the first trap. In a ResNet, each convolution is followed by batch normalisation, or
# **BatchNorm**, which you met in lesson 05. That layer keeps running averages of what passes
# through it. They are not learned by gradient: they are overwritten as batches go by, *whatever the
# learning rate*. Watch a fresh one, which starts with an average of 0, meet a single batch of 10s.

# %%
drift = {}
for trainable in (True, False):
    norm = layers.BatchNormalization(momentum=0.9, trainable=trainable)
    norm(np.full((8, 1), 10.0), training=True)
    drift[trainable] = float(norm.moving_mean[0])
    print(f"trainable={trainable}: the average is now {drift[trainable]:.1f}")

# %% [markdown]
# One batch moved the trainable layer's average, with no optimizer at all. Inside a backbone, that
# would replace averages from a million photos with ones from a few small batches. The layers that
# follow still expect the old ones. So we unfreeze everything, and then freeze each BatchNorm again.
#
# Backbones keep layers inside other layers, and `.layers` lists only the outer ones.
# `_flatten_layers()` finds them all, so this function works on any backbone. (The underscore means
# that Keras may rename it one day.)


# %% tags=["unfreeze"]
def unfreeze(backbone):
    backbone.trainable = True
    for layer in backbone._flatten_layers():
        if isinstance(layer, layers.BatchNormalization):
            layer.trainable = False


# %%
unfreeze(backbone)
learning = sum(np.prod(weights.shape) for weights in backbone.trainable_weights)
print(f"{learning:,} of {backbone.count_params():,} parameters can now learn")

# %% [markdown]
# Always print that count: if it is 0, the backbone is still frozen.
#
# ### Exercise: unfreeze the last few
#
# With a large backbone, it is faster to unfreeze only the late layers. For a plain model, make the
# last `count` layers trainable, except any BatchNorm among them, and freeze all the others. Return
# the model.


# %% tags=["exercise"]
def unfreeze_last(model, count):
    model.trainable = True
    # <solution>
    for position, layer in enumerate(model.layers):
        is_late = position >= len(model.layers) - count
        layer.trainable = is_late and not isinstance(layer, layers.BatchNormalization)
    return model
    # </solution>


check("09.unfreeze_last", unfreeze_last)
# hint: Loop over `enumerate(model.layers)`, and set `layer.trainable` on every one.
# hint: A layer is among the last `count` if its position is at least `len(model.layers) - count`.

# %% [markdown]
# ## Step 3: small steps
#
# These weights are already good, so we use a small learning rate, and let it fall to zero. A change
# to `trainable` only takes effect at the next `compile`, so we must compile again.

# %%
rate = keras.optimizers.schedules.CosineDecay(0.0003, epochs * len(few))
model.compile(keras.optimizers.Adam(rate), LOSS, metrics=["accuracy"])
tuned = model.fit(few, validation_data=validation, epochs=epochs, verbose=2)
scores["fine-tuned"] = tuned.history["val_accuracy"][-1]

# %%
for key, label, line in [("accuracy", "training", "o-"), ("val_accuracy", "validation", "s--")]:
    plt.plot(range(1, 2 * epochs + 1), frozen.history[key] + tuned.history[key], line, label=label)
plt.axvline(epochs + 0.5, color="grey", label="unfreeze")
plt.gca().set(title="Frozen, then fine-tuned", xlabel="epoch", ylabel="accuracy")
plt.legend()
plt.show()

# %% [markdown]
# The curves may dip just after the grey line, while the backbone starts to move. Then validation
# accuracy climbs above where the frozen model ended.
#
# Here is the second trap. Go back to the end of step 1, and fine-tune with large steps.

# %%
model.set_weights(after_step_1)
model.compile(keras.optimizers.Adam(0.01), LOSS, metrics=["accuracy"])
model.fit(few, verbose=0)
scores["fine-tuned at rate 0.01"] = model.evaluate(*validation, verbose=0)[1]
show_bars(scores, title="Hand signs, from 50 photos", label="validation accuracy")

# %% [markdown]
# With small steps, fine-tuning beats both the frozen backbone and the baseline. The gain over
# frozen is only a few points, close to the margin of error on 400 photos (lesson 04), so try
# another `seed` and see whether it holds. With large steps, the model ends up far worse than
# frozen: they wrecked what ImageNet had taught it. Losing old skills to new training is called
# **catastrophic forgetting**.
#
# Fine-tuning does not always win. Hands on a plain background are simple, so with 600 photos a
# small CNN passes 90% by itself, in [lesson 12](12_without_helpers.ipynb).
#
# | Your pictures | What to try |
# |---|---|
# | Everyday photos | Freeze. If that is not enough, try a better backbone or more photos first. |
# | Unlike everyday photos, such as X-rays | Train the head, then fine-tune, with augmentation. |
# | Any | Train a small CNN too, and let the validation set choose. |
#
# ### Exercise: did it really help?
#
# When two models are scored on the same photos, only the photos on which they differ matter. Say
# fine-tuning *fixed* `f` of them (wrong before, right after) and *broke* `b` (the opposite). Luck
# alone seldom makes `f - b` larger than $2\sqrt{f + b}$. Given two arrays of `True` and `False`,
# for which photos each model got right, return whether the gain is larger than that.


# %% tags=["exercise"]
def really_helped(right_before, right_after):
    # <solution>
    fixed = (right_after & ~right_before).sum()
    broke = (right_before & ~right_after).sum()
    return fixed - broke > 2 * np.sqrt(fixed + broke)
    # </solution>


check("09.really_helped", really_helped)
# hint: On arrays, `&` means "and" and `~` means "not". A photo was fixed if it is right after and
#   not right before.
# hint: Count with `.sum()`, then compare `fixed - broke` with `2 * np.sqrt(fixed + broke)`.

# %% [markdown]
# ## TensorFlow Hub modules
#
# **TensorFlow Hub**, now part of Kaggle Models, is another source of backbones. A Hub **module** is
# a SavedModel, as in lesson 06, that takes pixels from 0 to 1 and lists its weights. So that we
# need no download, this cell packs our own backbone as one. Just run it: you will seldom need to
# write such code. (`lambda` writes a short function with no name.)

# %%
model.set_weights(after_step_1)  # undo the damage
module = tf.train.Checkpoint()  # an empty object that SavedModel can store things on
module.variables = [weights.value for weights in backbone.weights]
module.trainable_variables = [weights.value for weights in backbone.trainable_weights]
module.__call__ = tf.function(lambda pixels, training: backbone(pixels * 255, training=False))
module.__call__.get_concrete_function(tf.TensorSpec((None, 96, 96, 3)), False)
tf.saved_model.save(module, str(run.scratch / "resnet-module"))

# %% [markdown]
# `hub.load` takes a **handle**: a folder, or a web address. To use a published module, set
# `hub_handle` at the top, for instance to
# `"https://www.kaggle.com/models/google/mobilenet-v2/TensorFlow2/100-224-feature-vector/2"`. Those
# mostly want 224 pixels, so expect it to be slower.

# %%
import tensorflow_hub as hub

loaded = hub.load(hub_handle or str(run.scratch / "resnet-module"))
side = 224 if hub_handle else 96
print(len(loaded.trainable_variables), "of its weight tensors can be trained")

# %% [markdown]
# Older tutorials wrap a module in `hub.KerasLayer`, which today's Keras refuses. A layer of our own
# takes a few lines. It is a Python class, which you can copy as it stands: `__init__` tells Keras
# about the weights, keeping them on `self`, and `call` does the work.


# %% tags=["hub-layer"]
class HubLayer(layers.Layer):
    def __init__(self, module):
        super().__init__()
        self.run_module = lambda images: module(images, training=False)  # holds BatchNorm
        self.module_weights = [keras.Variable(v) for v in module.trainable_variables]

    def call(self, images):
        return self.run_module(images)


# %% [markdown]
# From here it is a backbone like any other.

# %%
hub_layer = HubLayer(loaded)
hub_layer.trainable = False
prepare = [layers.Rescaling(1 / 255), layers.Resizing(side, side)]
hub_model = keras.Sequential([keras.Input((96, 96, 3)), *augment, *prepare, hub_layer])
hub_model.add(layers.Flatten())
hub_model.add(layers.Dense(10, activation="softmax"))

# %%
hub_model.compile(keras.optimizers.Adam(head_rate), LOSS, metrics=["accuracy"])
hub_model.fit(few, epochs=epochs, verbose=0)
hub_accuracy = hub_model.evaluate(*validation, verbose=0)[1]
print(f"A head on the frozen module: {hub_accuracy:.1%}")

# %% [markdown]
# That is near our frozen backbone's score, as the module holds the same network. To fine-tune it,
# set `hub_layer.trainable = True` and follow step 3.
#
# ### Exercise: feed a module what it expects
#
# The most common mistake with a borrowed model is the pixel range, and it raises no error. Hub
# modules want 0 to 1. Suppose that another model's page says: "scale the pixels to 0..1, subtract
# 0.45, and divide by 0.225". Make one layer that does all three to pixels of 0 to 255.

# %% tags=["exercise"]
# <solution>
standardise = layers.Rescaling(1 / (255 * 0.225), offset=-0.45 / 0.225)
# </solution>

check("09.standardise", standardise)
# hint: `layers.Rescaling(scale, offset=...)` multiplies first, and then adds.
# hint: `(x / 255 - 0.45) / 0.225` is the same as `x / (255 * 0.225) - 0.45 / 0.225`.

# %% [markdown]
# ## Your turn: fine-tune safely
#
# The cell loads 1,500 digits as colour pictures, and the whole ResNet-18, frozen. Build
# `digit_model` from that backbone and a new head, and take it through the three steps. **The pass
# mark is 82%** on other digits, which a head alone does not reach. The check also looks inside: the
# backbone must have learned, and its BatchNorm averages must be unchanged.
#
# This is practice for the steps. On digits, a small CNN from scratch does at least as well.

# %% tags=["exercise", "task"]
(digits, digit_labels), _ = mnist.train_and_validation(1_500)
digits = digits.repeat(3, axis=3)  # grey to colour
digit_backbone = load_backbone("resnet-18", 28)

# <solution>
digit_model = keras.Sequential([digit_backbone, layers.GlobalAveragePooling2D()])
digit_model.add(layers.Dense(10, activation="softmax"))
digit_model.compile(keras.optimizers.Adam(0.005), "sparse_categorical_crossentropy")
digit_model.fit(digits, digit_labels, batch_size=50, epochs=2, verbose=2)

digit_backbone.trainable = True
for layer in digit_backbone._flatten_layers():
    if isinstance(layer, layers.BatchNormalization):
        layer.trainable = False

falling = keras.optimizers.schedules.CosineDecay(0.0005, 90)
digit_model.compile(keras.optimizers.Adam(falling), "sparse_categorical_crossentropy")
digit_model.fit(digits, digit_labels, batch_size=50, epochs=3, verbose=2)
# </solution>

check("09.fine_tune", digit_model)
# hint: Step 1: the backbone, `GlobalAveragePooling2D` and a dense layer. Compile, and fit for two
#   epochs. You need no augmentation.
# hint: Step 2: copy the lines of `unfreeze` into this cell, and change `backbone` to
#   `digit_backbone`. Step 3: compile again, with a learning rate of about 0.0003, and fit for three
#   epochs.

# %% [markdown]
# ## Quiz

# %% [markdown] tags=["quiz"]
# **1. Why train the head before you unfreeze?**
# - [ ] Keras cannot train both at once | It can, and in step 3 it does.
# - [x] A new head would damage it | Its random gradients would undo good
#   weights before the head had learned anything.
# - [ ] It sets BatchNorm's averages | Those stay as ImageNet left them throughout.

# %% [markdown] tags=["quiz"]
# **2. You unfreeze a whole backbone with a tiny learning rate, and its accuracy drops at once.
# Why?**
# - [ ] The rate is too small | Then little would change, either way.
# - [ ] It is overfitting | That takes time, and this happened at once.
# - [x] BatchNorm is not frozen | Its averages change whatever the learning rate.

# %% [markdown] tags=["quiz"]
# **3. Where would you expect fine-tuning to help most?**
# - [x] 5,000 microscope images | They are unlike ImageNet, and there are enough to learn from.
# - [ ] 5,000 photos of pets | A frozen backbone already suits those.
# - [ ] 5,000 photos of cars and buses | ImageNet has many vehicles, so try it frozen first.

# %% [markdown]
# ## Recap
#
# - The functional API builds models with branches, such as a residual block.
# - Train the head first. Then unfreeze, keep BatchNorm frozen, lower the learning rate, and compile
#   again.
# - Fine-tuning pays when your pictures are unlike the backbone's. Compare it with a baseline, and
#   believe only gains larger than luck.
# - A Hub module is a SavedModel that lists its variables. A short layer puts it in a Keras model.
#
# ## Next
#
# Enough of other people's pictures: [10 · From your photos to your app](10_your_photos.ipynb)

# %% tags=["results"]
from course_utils.runtime import record

record(
    drift=list(drift.values()),
    passes_through=passes_through,
    kept=backbone.count_params() / resnet.count_params(),
    validated_on=len(validation[1]),
    frozen=frozen.history,
    tuned=tuned.history,
    scores=scores,
    hub_accuracy=hub_accuracy,
    summary=", ".join(f"{name} {score:.1%}" for name, score in scores.items()),
)
