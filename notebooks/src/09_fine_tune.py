# %% [markdown]
# # 09 · Fine-tune: when is it worth unfreezing?
#
# In the last lesson the backbone stayed frozen. Letting it learn too is called **fine-tuning**, and
# most tutorials present it as the next step up. It is slower, and there are two ways to get it
# badly wrong. Does it pay?
#
# **You will** fine-tune safely, measure a case where it does little and one where it does a lot,
# and then pack a backbone as a TensorFlow Hub module and train through it.
#
# **Time:** about an hour.

# %% tags=["parameters"]
profile = None  # "quick" does a little of everything, for tests
seed = 0  # another number gives other random choices
epochs = None  # of fine-tuning; None lets the lesson choose
hub_handle = None  # the address of a published Hub or Kaggle module, in place of our own
data_dir = None  # a folder to search before any download
output_dir = None  # where results go; None is your course folder

# %%
from course_utils.runtime import start

run = start(profile, seed, data_dir, output_dir)
epochs = epochs or run.pick(full=2, quick=1)

# %% tags=["imports"]
import keras
import numpy as np
import tensorflow as tf
from keras import layers

from course_utils.backbones import load_backbone
from course_utils.data import mnist
from course_utils.data.cats_dogs import find_cats_and_dogs
from course_utils.data.images import photo_pixels
from course_utils.data.photos import labels_of, read_photos
from course_utils.exercises import check
from course_utils.plots.images import show_images
from course_utils.plots.training import show_bars

# %% [markdown]
# ## Two jobs
#
# We try two jobs: one very like ImageNet, and one very unlike it. Fine-tuning runs the backbone at
# every step, so to keep it quick we take a light backbone, ResNet-18, and few, small pictures. They
# fit in memory.

# %%
found = find_cats_and_dogs()
photos = read_photos(found.folder, need_test=True).at_most(run.pick(600, 64))
pets_title = "PRACTICE shapes, not photos" if found.practice else "Cats and dogs"
pet_size = run.pick(128, 64)
pets = [
    (np.array([photo_pixels(photo.path, pet_size) for photo in part]), labels_of(part))
    for part in (photos.train, photos.validation)
]
print(f"{pets_title}: {len(pets[0][0])} to train on, and {len(pets[1][0])} to validate")

# %% [markdown]
# The other job is our digits, made up to look like colour photos of 32 by 32.

# %%
count = run.pick(1_500, 256)
digits = [
    (np.pad(images[:count], [(0, 0), (2, 2), (2, 2), (0, 0)]).repeat(3, axis=3), labels[:count])
    for images, labels in mnist.train_and_validation()
]
show_images(digits[0][0][:10], digits[0][1], title="Nothing in ImageNet looks like these")

# %% [markdown]
# ## Step 1: the head first
#
# A new head knows nothing, and its wild gradients would scramble an unfrozen backbone. So always
# begin as in lesson 08: freeze the backbone, compute the features once, and train the head. These
# two helpers train and score any model on either job.


# %%
def train(model, data, rate, epochs, verbose="auto"):
    pairs = tf.data.Dataset.from_tensor_slices(data).shuffle(len(data[0]))
    pairs = pairs.batch(32, drop_remainder=True).with_options(run.data_options)
    schedule = keras.optimizers.schedules.CosineDecay(rate, epochs * len(pairs))
    model.compile(keras.optimizers.Adam(schedule), "sparse_categorical_crossentropy")
    model.fit(pairs, epochs=epochs, verbose=verbose)


def score(model, data):
    answers = model.predict(data[0], batch_size=50, verbose=0).argmax(axis=1)
    return np.mean(answers == data[1])


# %%
def with_trained_head(extractor, data):
    images, labels = data
    features = extractor.predict(images, batch_size=50, verbose=0)
    head = keras.Sequential([keras.Input(features.shape[1:])])
    head.add(layers.Dense(int(labels.max()) + 1, activation="softmax"))
    train(head, (features, labels), rate=0.01, epochs=15, verbose=0)
    return keras.Sequential([keras.Input(images.shape[1:]), extractor, head])


# %%
pet_backbone = load_backbone("resnet-18", pet_size)
pet_extractor = keras.Sequential([pet_backbone, layers.GlobalAveragePooling2D()])
pet_model = with_trained_head(pet_extractor, pets[0])
pet_scores = {"frozen": score(pet_model, pets[1])}
print(f"{pets_title}, frozen: {pet_scores['frozen']:.1%}")

# %% [markdown]
# ## Step 2: unfreeze, but hold BatchNorm
#
# Early layers find edges, which suit every job. Late layers are the most particular to ImageNet, so
# they are the ones to unfreeze. ResNet-18 has four stages, named `stack0` to `stack3`.
#
# Here is the first trap. A `BatchNormalization` layer, BatchNorm for short, keeps running averages
# of what passes through it. Those are not learned by gradient: they are overwritten as batches go
# by, *whatever the learning rate*. Watch a fresh one, which starts with an average of 0, meet a
# single batch of 10s.

# %%
drift = {}
for trainable in (True, False):
    norm = layers.BatchNormalization(momentum=0.9, trainable=trainable)
    norm(np.full((8, 1), 10.0), training=True)
    drift[trainable] = float(norm.moving_mean[0])
    print(f"trainable={trainable}: the average is now {drift[trainable]:.1f}")

# %% [markdown]
# Inside a backbone, that would replace averages from a million photos with ones from a few small
# batches, under layers that were tuned to the old ones. So we unfreeze everything else in a stage,
# and keep each BatchNorm frozen.


# %%
def unfreeze(backbone, stages):
    backbone.trainable = True
    for layer in backbone.layers[-1].layers:  # the ResNet itself, after the Rescaling
        is_norm = isinstance(layer, layers.BatchNormalization)
        layer.trainable = layer.name.startswith(stages) and not is_norm


unfreeze(pet_backbone, stages=("stack3",))
learning = sum(np.prod(weights.shape) for weights in pet_backbone.trainable_weights)
print(f"{learning:,} of {pet_backbone.count_params():,} parameters can now learn")

# %% [markdown]
# ### Exercise: unfreeze the last few
#
# For a plain model with no named stages, make the last `count` layers trainable, except any
# BatchNorm among them, and freeze all the others. Return the model.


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
# These weights are already good, so we use a learning rate a hundred times smaller than the head's.
# A change to `trainable` only takes effect at the next `compile`, which `train` calls for us.


# %%
def averages(model):
    return np.concatenate([w.numpy() for w in model.weights if w.name == "moving_mean"])


before = averages(pet_backbone)
train(pet_model, pets[0], rate=1e-4, epochs=epochs)
held = np.array_equal(before, averages(pet_backbone))
print("BatchNorm's averages are unchanged:", held)

# %%
pet_scores["fine-tuned"] = score(pet_model, pets[1])
show_bars(pet_scores, title=pets_title, label="validation accuracy")
gain = round((pet_scores["fine-tuned"] - pet_scores["frozen"]) * len(pets[1][1]))
print(f"{pets_title}: {gain:+} of {len(pets[1][1])} right after fine-tuning")

# %% [markdown]
# That is within two points of the frozen model. On 300 photos, the margin from lesson 04 is as
# large as that, so the honest report is: **no measurable gain**. The backbone already knew cats and
# dogs. Lesson 08 did far better with a better backbone and larger photos, and no fine-tuning at
# all.
#
# ## When it pays
#
# Now the digits, by the same three steps. They are so unlike ImageNet that we unfreeze all four
# stages.

# %%
backbone = load_backbone("resnet-18", 32)
extractor = keras.Sequential([backbone, layers.GlobalAveragePooling2D()])
model = with_trained_head(extractor, digits[0])
digit_scores = {"frozen": score(model, digits[1])}
start_weights = model.get_weights()

# %%
model.set_weights(start_weights)
unfreeze(backbone, stages=("stack",))
train(model, digits[0], rate=3e-4, epochs=epochs)
digit_scores["fine-tuned, rate 0.0003"] = score(model, digits[1])

# %% [markdown]
# And here is the second trap. Go back to the same start, and fine-tune at the rate that suited the
# head.

# %%
model.set_weights(start_weights)
train(model, digits[0], rate=0.01, epochs=1)
digit_scores["fine-tuned, rate 0.01"] = score(model, digits[1])
show_bars(digit_scores, title="Digits", label="validation accuracy")

# %% [markdown]
# With small steps, fine-tuning removes well over a third of the mistakes. (Lesson 03 did better
# still, but it had 55,000 digits to our 1,500.) With large steps, the model ends up far worse than
# frozen: they wrecked what ImageNet had taught it. Losing old skills to new training is called
# **catastrophic forgetting**.
#
# | Your pictures | What to do |
# |---|---|
# | Everyday photos | Freeze. If that is not enough, try a better backbone or more photos first. |
# | Unlike everyday photos: X-rays, satellite images, drawings | Train the head, then fine-tune. |
# | Only a few dozen | Freeze. Millions of free weights would memorise them. |
#
# ### Exercise: did it really help?
#
# When two models are scored on the same photos, only the photos on which they differ matter. Say
# fine-tuning *fixed* `f` of them and *broke* `b`. Luck alone seldom makes `f - b` larger than
# $2\sqrt{f + b}$. Given two arrays of `True` and `False`, for which photos each model got right,
# return whether the gain is larger than that.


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
# a SavedModel, as in lesson 06, that keeps a few promises: you can call it on pixels from 0 to 1,
# and it lists its variables, the tensors that hold its weights. The best way to understand one is
# to make one. `tf.function` records a graph, as `export` did.

# %%
model.set_weights(start_weights)  # undo the damage
module = tf.train.Checkpoint()  # an empty object that SavedModel can store things on
module.variables = [weights.value for weights in extractor.weights]
module.trainable_variables = [weights.value for weights in extractor.trainable_weights]
module.regularization_losses = []
module.__call__ = tf.function(
    lambda inputs, training=False: extractor(inputs * 255, training=False)
)
for training in (False, True):
    module.__call__.get_concrete_function(tf.TensorSpec((None, 32, 32, 3)), training)
tf.saved_model.save(module, str(run.scratch / "resnet-module"))

# %% [markdown]
# `hub.load` takes a **handle**: a folder, or a web address. To use a published module, set
# `hub_handle` at the top, for instance to
# `"https://www.kaggle.com/models/google/mobilenet-v2/TensorFlow2/100-224-feature-vector/2"`. Those
# mostly want 224 pixels, so expect it to be slower.

# %%
import tensorflow_hub as hub

handle = hub_handle or str(run.scratch / "resnet-module")
loaded = hub.load(handle)
side = 224 if hub_handle else 32
print(len(loaded.variables), "variables, giving", loaded(tf.zeros((1, side, side, 3))).shape)

# %% [markdown]
# Older tutorials wrap a module in `hub.KerasLayer`, which today's Keras refuses. A layer of our own
# takes a few lines. It is a Python class, which you can copy as it stands: `__init__` tells Keras
# about the weights, keeping them on `self`, and `call` does the work.


# %%
class HubLayer(layers.Layer):
    def __init__(self, module):
        super().__init__()
        self.run_module = lambda images: module(images, training=False)  # holds BatchNorm
        self.module_weights = [keras.Variable(v) for v in module.trainable_variables]

    def call(self, images):
        return self.run_module(images)


# %% [markdown]
# From here it is a backbone like any other: first frozen, then not.

# %%
hub_layer = HubLayer(hub.load(handle))
hub_layer.trainable = False
hub_extractor = keras.Sequential([keras.Input((32, 32, 3)), layers.Rescaling(1 / 255)])
hub_extractor.add(layers.Resizing(side, side))
hub_extractor.add(hub_layer)
hub_model = with_trained_head(hub_extractor, digits[0])
hub_scores = {"frozen": score(hub_model, digits[1])}

# %%
hub_layer.trainable = True
train(hub_model, digits[0], rate=3e-4, epochs=epochs)
hub_scores["fine-tuned"] = score(hub_model, digits[1])
show_bars(hub_scores, title="Digits, through hub.load", label="validation accuracy")

# %% [markdown]
# The same story as before, as it should be: our module holds the same network.
#
# ### Exercise: feed a module what it expects
#
# The commonest mistake with a borrowed model is the pixel range, and it raises no error. Hub
# modules want 0 to 1, but say that a model's page reads: "scale the pixels to 0..1, subtract 0.45,
# and divide by 0.225". Make one layer that does all three to pixels of 0 to 255.

# %% tags=["exercise"]
# <solution>
standardise = layers.Rescaling(1 / (255 * 0.225), offset=-0.45 / 0.225)
# </solution>

check("09.standardise", standardise)
# hint: `layers.Rescaling(scale, offset=...)` multiplies first, and then adds.
# hint: `(x / 255 - 0.45) / 0.225` is the same as `x / (255 * 0.225) - 0.45 / 0.225`.

# %% [markdown]
# ## Quiz

# %% [markdown] tags=["quiz"]
# **1. Why train the head before you unfreeze?**
# - [ ] Keras cannot train both at once | It can, and in step 3 it does.
# - [x] A new head would scramble it | Its wild gradients would undo good
#   weights before the head had learned anything.
# - [ ] It sets BatchNorm's averages | Those stay as ImageNet left them throughout.

# %% [markdown] tags=["quiz"]
# **2. You unfreeze a whole backbone with a tiny learning rate, and its accuracy drops at once.
# Why?**
# - [ ] The rate is too small | Then little would change, either way.
# - [ ] It is overfitting | That takes time, and this happened at once.
# - [x] BatchNorm is free | Its averages change whatever the learning rate.

# %% [markdown] tags=["quiz"]
# **3. Where would you expect fine-tuning to help most?**
# - [x] 5,000 microscope images | They are unlike ImageNet, and there are enough to learn from.
# - [ ] 5,000 photos of pets | A frozen backbone already suits those.
# - [ ] 20 microscope images | Too few: it would memorise them.

# %% [markdown]
# ## Recap
#
# - Train the head first. Then unfreeze late layers, hold BatchNorm, lower the learning rate, and
#   compile again.
# - Fine-tuning pays when your pictures are unlike the backbone's. Measure it, and believe only
#   gains larger than luck.
# - A Hub module is a SavedModel that lists its variables. A short layer puts it in a Keras model.
#
# ## Next
#
# Enough of other people's pictures: [10 · From your photos to your app](10_your_photos.ipynb)

# %% tags=["results"]
from course_utils.runtime import record

record(
    practice=found.practice,
    drift=list(drift.values()),
    held=held,
    validated_on=len(pets[1][1]),
    pets=pet_scores,
    digits=digit_scores,
    hub=hub_scores,
)
