# %% [markdown]
# # 11 · Scale: what if it no longer fits on one computer?
#
# So far, our digits have fitted in memory, and one processor has done the work. Real collections
# outgrow both.
#
# **You will** store digits in files made for streaming, read them faster, train on a million
# examples, write the training loop by hand, and run it on two processes. Then you will kill one of
# them, and lose nothing that was saved.
#
# **Time:** about 90 minutes.

# %% tags=["parameters"]
profile = None  # "quick" does a little of everything, for tests
seed = 0
epochs = None  # for the workers. None: the lesson chooses
data_dir = None
output_dir = None

# %%
from course_utils.runtime import start

run = start(profile, seed, data_dir, output_dir)
epochs = max(epochs or 2, 2)  # at least one before the crash that we stage, and one after
limit = run.pick(full=None, quick=6_000)  # digits
per_epoch, rounds = run.pick(full=(100_000, 10), quick=(6_000, 2))  # of the endless stream
timing = run.pick(full=0.7, quick=0.1)  # seconds for each measurement of speed

# %% tags=["imports"]
import inspect
import tempfile
import time
from functools import partial
from pathlib import Path

import keras
import matplotlib.pyplot as plt
import numpy as np
import psutil
import tensorflow as tf
from keras import layers

from course_utils.data import clothes_files, hand_signs, mnist
from course_utils.exercises import check
from course_utils.plots.diagrams import show_diagram
from course_utils.plots.images import show_images
from course_utils.plots.training import show_bars
from course_utils.runtime import CourseError
from course_utils.runtime.quiet import silenced
from course_utils.runtime.workers import start_workers

# %% [markdown]
# One thing must come before TensorFlow does any work. A **device** is something that computes: a
# CPU or a graphics card (GPU). Later we want two, so we ask TensorFlow to treat our CPU as two
# **logical devices**.

# %%
cpu = tf.config.list_physical_devices("CPU")[0]
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)

# %% [markdown]
# ## Files made for streaming
#
# To **stream** data is to read a little, use it and forget it, as a video player does. Opening a
# million small files is slow, so we pack examples into a few large ones. TensorFlow's format is the
# **TFRecord**: a file of **records**, one after another. Each record is one example turned into
# bytes. Ours hold the pixels, the label, and a serial number that will let us follow each digit.


# %% tags=["records"]
def to_record(image, label, number):
    example = tf.train.Example()
    fields = example.features.feature
    fields["image"].bytes_list.value.append(image.tobytes())
    fields["label"].int64_list.value.append(int(label))
    fields["number"].int64_list.value.append(number)
    return example.SerializeToString()


# %% [markdown]
# We deal the records into eight files, like cards to eight players. Each file is a **shard**.
# Shards can be read side by side, or handed to different computers.


# %% tags=["records"]
def write_shards(images, labels, folder, count=8):
    folder.mkdir(exist_ok=True)
    files = [str(folder / f"digits-{shard}.tfrecord") for shard in range(count)]
    for shard, file in enumerate(files):
        with tf.io.TFRecordWriter(file) as writer:
            for number in range(shard, len(images), count):
                writer.write(to_record(images[number], labels[number], number))
    return files


# %%
(images, labels), validation = mnist.train_and_validation(limit)
shards = run.scratch / "shards"
files = write_shards(images, labels, shards)
size = sum(Path(file).stat().st_size for file in files)
print(f"{len(images):,} digits in {len(files)} shards, {size / 1e6:.0f} MB in all")

# %% [markdown]
# To **parse** a record is to turn its bytes back into numbers. A record does not know its image's
# shape, so we supply that. This function takes one record or a whole batch, and a pipeline's `map`
# applies it to every item.


# %% tags=["records"]
def parse(records):
    raw, integer = tf.io.FixedLenFeature([], tf.string), tf.io.FixedLenFeature([], tf.int64)
    digits = tf.io.parse_example(records, {"image": raw, "label": integer, "number": integer})
    pixels = tf.cast(tf.io.decode_raw(digits["image"], tf.uint8), tf.float32)
    is_batch = records.shape.rank == 1
    digits["image"] = tf.reshape(pixels, [-1, 28, 28, 1] if is_batch else [28, 28, 1])
    return digits


# %%
first = next(iter(tf.data.TFRecordDataset(files).batch(10).map(parse)))
captions = [f"no. {number}" for number in first["number"]]
show_images(first["image"], captions, title="The first ten records, read back from disk")

# %% [markdown]
# The numbers go up in eights, because the first shard was dealt every eighth digit.
#
# ### Exercise: how many shards?
#
# Shards of about 100 MB work well. Return the smallest whole number of shards that
# keeps each at 100 MB or less *and* can be divided equally among a number of computers.


# %% tags=["exercise"]
def shard_count(megabytes, computers):
    # <solution>
    each = int(np.ceil(megabytes / 100 / computers))
    return each * computers
    # </solution>


check("11.shard_count", shard_count)
# hint: First find how many shards one computer needs for its part of the megabytes.
# hint: Round `megabytes / 100 / computers` up with `np.ceil`, then multiply by `computers`.

# %% [markdown]
# ## A faster pipeline, one change at a time
#
# Our pipeline parses each digit, and then augments it with a small random turn and shift.

# %% tags=["pipelines"]
turn = layers.RandomRotation(0.03, fill_mode="constant")
shift = layers.RandomTranslation(0.07, 0.07, fill_mode="constant")


def augment(digits):
    return shift(turn(digits["image"], training=True), training=True), digits["label"]


# %% [markdown]
# Measure before you tune. `rate` counts how many digits a pipeline gives per second.
# (`run.data_options` turns off tf.data's automatic tuning, which can add pauses on a small CPU.)

# %% tags=["pipelines"]
BATCH = 200


def rate(pipeline, seconds=1.0):
    batches = iter(pipeline.repeat().with_options(run.data_options))
    next(batches)  # the first batch includes starting up
    count, began = 0, time.perf_counter()
    while time.perf_counter() - began < seconds:
        count += len(next(batches)[1])
    return count / (time.perf_counter() - began)


# %% [markdown]
# The simplest, or **naive**, pipeline reads one file after another, and handles one digit at a
# time.

# %% tags=["pipelines"]
steps = {"naive": tf.data.TFRecordDataset(files).map(parse).map(augment).batch(BATCH)}

# %% [markdown]
# **Interleave** keeps four shards open and takes records from each in turn, so one slow file does
# not hold up the rest. `AUTOTUNE` lets TensorFlow choose how many things to do at once.

# %% tags=["pipelines"]
AUTO = tf.data.AUTOTUNE
names = tf.data.Dataset.from_tensor_slices(files)
records = names.interleave(tf.data.TFRecordDataset, cycle_length=4, num_parallel_calls=AUTO)
steps["+ interleave"] = records.map(parse).map(augment).batch(BATCH)

# %% [markdown]
# **Batch first.** Every call of a mapped function has a fixed cost, however little it does. With
# `batch` before `map`, we pay it once for 200 digits. A **parallel map** then works on several
# batches at once, on different **cores**, the independent parts of a CPU.

# %% tags=["pipelines"]
steps["+ batch first"] = records.batch(BATCH).map(parse).map(augment)

parsed = records.batch(BATCH).map(parse, num_parallel_calls=AUTO)
steps["+ parallel map"] = parsed.map(augment, num_parallel_calls=AUTO)

# %% [markdown]
# **Cache** remembers what passes through it, so that later epochs skip the steps before it. It goes
# *before* the augmentation, or every epoch would get the same "random" digits. Last, **prefetch**
# prepares the next batches while the model is busy with this one.

# %% tags=["pipelines"]
cached = parsed.cache()
for _ in cached:  # one pass fills the cache
    pass
steps["+ cache"] = cached.map(augment, num_parallel_calls=AUTO)
steps["+ prefetch"] = steps["+ cache"].prefetch(2)

# %%
rates = {name: rate(pipeline, timing) for name, pipeline in steps.items()}
show_bars(rates, title="Each change, added to those above", label="digits/second", form="{:,.0f}")
print(f"The last is {rates['+ prefetch'] / rates['naive']:.0f} times as fast as the first.")

# %% [markdown]
# Your rates depend on your computer, and on what else it is doing. On ours, the finished pipeline
# is several times as fast, and batching first multiplies the rate more than any other change. The
# others fix problems that we barely have here: interleave helps with slow disks, a cache saves
# costly steps such as decoding JPEGs, and prefetch needs a model to work beside.
#
# ### Exercise: where does the cache go?
#
# Return a pipeline that applies the slow function `load` and then the random function
# `distort` to `data`. Over many epochs, `load` should run only once for each example, while
# `distort` gives new results every time.


# %% tags=["exercise"]
def load_once(data, load, distort):
    # <solution>
    return data.map(load).cache().map(distort)
    # </solution>


check("11.load_once", load_once)
# hint: You need `map` twice and `cache` once. Steps before the cache run in the first epoch only.
# hint: Begin with `data.map(load).cache()`.

# %% [markdown]
# ## Which is slower, the input or the model?
#
# Training goes at the pace of its slowest part, the **bottleneck**. To find it, time the model
# without the pipeline, by feeding it one ready-made batch again and again. Our network is a small,
# quick one: its convolutions move in strides of two pixels, and so need no pooling.


# %%
def make_model():
    return keras.Sequential(
        [
            keras.Input((28, 28, 1)),
            layers.Rescaling(1 / 255),
            layers.Conv2D(16, 5, strides=2, activation="relu"),
            layers.Conv2D(32, 3, strides=2, activation="relu"),
            layers.Flatten(),
            layers.Dense(10, activation="softmax"),
        ]
    )


# %%
LOSS = "sparse_categorical_crossentropy"
one_batch = steps["+ prefetch"].take(1).cache().repeat().with_options(run.data_options)
model = make_model()
model.compile("adam", LOSS)
history = model.fit(one_batch, steps_per_epoch=2, verbose=0)  # starting up is not timed

# %%
began = time.perf_counter()
model.fit(one_batch, steps_per_epoch=100, verbose=0)
model_rate = 100 * BATCH / (time.perf_counter() - began)

# %%
alone = {"naive input": rates["naive"], "model": model_rate, "tuned input": rates["+ prefetch"]}
show_bars(alone, title="Each part, timed alone", label="digits/second", form="{:,.0f}")

# %% [markdown]
# The naive input is slower than the model, so buying a GPU would change nothing. Once the input's
# bar is the longer one, stop tuning the pipeline.
#
# ## A million digits
#
# Data larger than memory cannot be cached there, nor shuffled all at once. So we shuffle twice: the
# order of the shards, and then the records within a **buffer**, a waiting room for 10,000 from
# which each next one is drawn at random. `repeat` starts again when the files run out.


# %% tags=["stream"]
def stream(files):
    names = tf.data.Dataset.from_tensor_slices(files).shuffle(len(files)).repeat()
    records = names.interleave(tf.data.TFRecordDataset, cycle_length=4)
    batches = records.shuffle(10_000).batch(BATCH).map(parse, num_parallel_calls=AUTO)
    return batches.map(augment, num_parallel_calls=AUTO).prefetch(2).with_options(run.data_options)


# %%
pictures, answers = next(iter(stream(files)))
show_images(pictures[:20], answers[:20].numpy(), title="The stream: shuffled, turned and shifted")

# %% [markdown]
# Our million are the same 55,000 digits, read from disk over and over and augmented afresh. An
# endless stream has no natural epoch, so `steps_per_epoch` declares one: 100,000 digits. After
# each, a callback notes how much memory we use. `steps_per_execution` saves time by running ten
# steps in one call.

# %%
memory = []
note_memory = keras.callbacks.LambdaCallback(
    on_epoch_end=lambda epoch, logs: memory.append(psutil.Process().memory_info().rss / 1e6)
)

# %%
schedule = keras.optimizers.schedules.CosineDecay(0.005, rounds * per_epoch // BATCH)
streamed = make_model()
streamed.compile(keras.optimizers.Adam(schedule), LOSS, steps_per_execution=10)
history = streamed.fit(
    stream(files), epochs=rounds, steps_per_epoch=per_epoch // BATCH, callbacks=[note_memory]
)

# %%
seen = per_epoch * np.arange(1, rounds + 1)
as_array = memory[0] + (seen - seen[0]) * 28 * 28 * 4 / 1e6  # 4 bytes a pixel
plt.plot(seen / 1000, as_array, "s--", label="if we kept them all (calculated)")
plt.plot(seen / 1000, memory, "o-", label="streaming (measured)")
plt.gca().set(title="Memory during training", xlabel="thousands of digits", ylabel="MB", ylim=0)
plt.legend()
plt.show()


# %%
def accuracy(model):
    return np.mean(np.argmax(model(validation[0], training=False), axis=1) == validation[1])


million_accuracy = accuracy(streamed)
print(f"{seen[-1]:,} digits seen, validation accuracy {million_accuracy:.1%}")

# %% [markdown]
# Memory stays flat, and the small network reaches about 99%.
#
# ## Shards from a folder of photos
#
# You need not write records by hand. A **builder** tells TensorFlow Datasets (TFDS) what your
# examples are, and TFDS writes and parses the shards. It is a class with three methods: what an
# example holds, which splits there are, and the examples themselves, which `yield` hands out one at
# a time. This one reads the folder of hand signs.

# %%
import tensorflow_datasets as tfds

tfds.disable_progress_bar()
photos = hand_signs.FOLDER


class HandSigns(tfds.core.GeneratorBasedBuilder):
    VERSION = tfds.core.Version("1.0.0")  # raise this when the photos change, to build again

    def _info(self):
        classes = sorted({file.parent.name for file in photos.glob("*/*.jpg")})
        fields = {"image": tfds.features.Image(), "label": tfds.features.ClassLabel(names=classes)}
        return tfds.core.DatasetInfo(builder=self, features=tfds.features.FeaturesDict(fields))

    def _split_generators(self, download_manager):
        return {"train": self._generate_examples()}

    def _generate_examples(self):
        for file in photos.glob("*/*.jpg"):
            yield f"{file.parent.name}/{file.name}", {"image": file, "label": file.parent.name}


# %%
builder = HandSigns(data_dir=run.scratch / "tfds")
config = tfds.download.DownloadConfig(try_download_gcs=False, num_shards=4)  # nothing is downloaded
with silenced():
    builder.download_and_prepare(download_config=config)
print(*sorted(file.name for file in builder.data_path.glob("*.tfrecord*")), sep="\n")

# %%
training, held_out = builder.as_dataset(split=["train[:75%]", "train[75%:]"])
print(len(training), "photos to train on and", len(held_out), "held out")

# %%
batch = next(iter(training.batch(8)))
captions = [builder.info.features["label"].int2str(label) for label in batch["label"].numpy()]
show_images(batch["image"], captions, title="Photos read from the builder's shards")

# %% [markdown]
# TFDS wrote four shards, mixed the classes, and can slice off the same held-out photos every time.
#
# ## Several devices
#
# When the model is the bottleneck, share its work. Every device holds a copy of the model, called a
# **replica**, and takes a slice of each batch. The replicas combine their gradients, an exchange
# called **all-reduce**, and all make the same update. So the copies never drift apart.

# %%
show_diagram("data-parallel")

# %% [markdown]
# The picture calls each replica a worker.
#
# A **strategy** arranges all this. `MirroredStrategy` is the one for the devices in one computer.
# We use your GPUs if you have two or more, and otherwise our two logical CPUs.

# %% tags=["devices"]
gpus = tf.config.list_logical_devices("GPU")
devices = gpus if len(gpus) >= 2 else tf.config.list_logical_devices("CPU")
mirrored = tf.distribute.MirroredStrategy(devices)
replicas = mirrored.num_replicas_in_sync
print(replicas, "replicas:", [device.name for device in devices])

# %% [markdown]
# The batch that you give to `fit` is the **global batch**, which the replicas divide. To keep each
# one busy, grow it with their number. An epoch then has fewer updates, so make each larger: the
# **linear scaling rule** multiplies the learning rate by the same number. It is a first guess, to
# be checked on validation data.

# %%
global_batch, learning_rate = 120 * replicas, 0.002 * replicas
data = records.shuffle(10_000).batch(global_batch).map(parse)
data = data.map(lambda digits: (digits["image"], digits["label"])).repeat()

with mirrored.scope():  # weights made in here get a copy on every device
    model = make_model()
    model.compile(keras.optimizers.Adam(learning_rate), LOSS)
count = len(images) // global_batch
history = model.fit(data.with_options(run.data_options), steps_per_epoch=count, verbose=0)

# %%
copies = mirrored.experimental_local_results(model.weights[0].value)
copies_equal = all(np.array_equal(copy, copies[0]) for copy in copies)
mirrored_accuracy = accuracy(model)
print(f"{len(copies)} copies of the first layer, equal: {copies_equal}")
print(f"Validation accuracy after one epoch: {mirrored_accuracy:.1%}")

# %% [markdown]
# The model only had to be made inside `mirrored.scope()`. After training, the copies are still
# equal.
#
# ## The training loop by hand
#
# For several *computers* there is `MultiWorkerMirroredStrategy`. Each runs the same program, as a
# **worker**, and together they form a **cluster**. Keras 3's `fit` does not work with this
# strategy, so we write the loop ourselves.
#
# ### Exercise: one replica's share of the loss
#
# We want the average gradient, as in the picture, but TensorFlow's all-reduce only *adds*. So the
# replicas' losses must add up to the mean loss of the whole global batch, even when one replica
# gets fewer examples. `losses` holds one replica's loss for each of its examples, and
# `global_batch` is the number of examples on all replicas together. Return this replica's share.


# %% tags=["exercise"]
def replica_loss(losses, global_batch):
    # <solution>
    return np.sum(losses) / global_batch
    # </solution>


check("11.replica_loss", replica_loss)
# hint: If two replicas each returned their own mean, what would the two add up to?
# hint: The whole batch's mean is the sum of all losses, divided by `global_batch`. Do the same with
#   this replica's losses.

# %% [markdown]
# With that one change, a training step is what you did by hand in lesson 03: predict under a
# gradient tape, measure the loss, find the gradients, update.

# %%
GLOBAL_BATCH = 240


def train_step(model, optimizer, digits):
    with tf.GradientTape() as tape:
        predicted = model(digits["image"], training=True)
        losses = keras.losses.sparse_categorical_crossentropy(digits["label"], predicted)
        loss = tf.reduce_sum(losses) / GLOBAL_BATCH
    gradients = tape.gradient(loss, model.trainable_weights)
    optimizer.apply(gradients, model.trainable_weights)  # the all-reduce happens in here
    return digits["number"]  # so that we can count who was read


# %% [markdown]
# Each worker should read different digits. The strategy passes in a `context` that says how many
# workers there are and which one this is, and `shard` keeps that worker's share of the files.


# %%
def read_share(folder, epoch, context):
    files = sorted(str(file) for file in Path(folder).glob("*.tfrecord"))
    names = tf.data.Dataset.from_tensor_slices(files)
    mine = names.shard(context.num_input_pipelines, context.input_pipeline_id)
    records = mine.interleave(tf.data.TFRecordDataset, cycle_length=4).shuffle(10_000, seed=epoch)
    options = tf.data.Options()
    options.autotune.enabled = False  # what run.data_options does
    batches = records.batch(context.get_per_replica_batch_size(GLOBAL_BATCH))
    return batches.map(parse).prefetch(2).with_options(options)


# %% [markdown]
# Now the loop. `strategy.run` takes a step on every replica, `gather` collects their serial
# numbers, and `@tf.function` compiles both to run without Python's delays. After each epoch, worker
# 0, the **chief**, saves a **checkpoint**: the weights, the optimizer's state and the epoch. On
# starting, everyone loads the latest checkpoint, if there is one. (`partial` fills in some of a
# function's arguments ahead of time.)


# %%
def train(strategy, worker, shards, checkpoints, epochs, seed):
    keras.utils.set_random_seed(seed)
    with strategy.scope():
        model, optimizer = make_model(), keras.optimizers.Adam(0.004)
        optimizer.build(model.trainable_weights)
    state = tf.train.Checkpoint(model=model, optimizer=optimizer, epoch=tf.Variable(0))
    saver = tf.train.CheckpointManager(state, checkpoints, max_to_keep=2)
    if saver.restore_or_initialize():
        print(f"worker {worker} resumes after epoch {int(state.epoch)}")

    @tf.function(reduce_retracing=True)
    def step(digits):
        return strategy.gather(strategy.run(train_step, (model, optimizer, digits)), axis=0)

    for epoch in range(int(state.epoch) + 1, epochs + 1):
        data = strategy.distribute_datasets_from_function(partial(read_share, shards, epoch))
        read = np.concatenate([step(digits) for digits in data])
        state.epoch.assign(epoch)
        if worker == 0:
            saver.save()
            print(f"epoch {epoch} saved: read {len(read)} digits, {len(set(read))} different")
    return model


# %% [markdown]
# First, one process alone, for comparison. `get_strategy()` gives the plain strategy, with a single
# replica. To save time we use only 18,000 digits. Every run gets a new checkpoint folder, or it
# would resume an earlier one.

# %%
few_shards = run.scratch / "few-shards"
write_shards(images[:18_000], labels, few_shards)
new_folder = partial(tempfile.mkdtemp, dir=run.scratch)

# %%
began = time.perf_counter()
model = train(tf.distribute.get_strategy(), 0, few_shards, new_folder(), epochs, seed)
seconds = {"one process": time.perf_counter() - began}
scores = {"one process": accuracy(model)}
print(f"Validation accuracy {scores['one process']:.1%}")

# %% [markdown]
# It learns, without `fit`.
#
# ## Two workers
#
# A worker runs a script, not a notebook. Ours is the five functions that you have just read, copied
# by `inspect.getsource`, between this beginning and this end. It finishes by printing a **digest**,
# a short fingerprint that changes if any weight differs in the slightest.

# %%
beginning = """import hashlib, sys
from functools import partial
from pathlib import Path
import keras, numpy as np, tensorflow as tf
from keras import layers
"""
end = """shards, checkpoints, epochs, seed = sys.argv[1:]
strategy = tf.distribute.MultiWorkerMirroredStrategy()  # waits until all workers have joined
worker = strategy.cluster_resolver.task_id
model = train(strategy, worker, shards, checkpoints, int(epochs), int(seed))
if worker == 0:
    model.save(Path(checkpoints) / "model.keras")
digest = hashlib.sha256(b"".join(weights.tobytes() for weights in model.get_weights()))
print(f"worker {worker} weights {digest.hexdigest()[:12]}")
"""
middle = [inspect.getsource(part) for part in (parse, make_model, train_step, read_share, train)]
script = run.scratch / "worker.py"
script.write_text("\n".join([beginning, f"{GLOBAL_BATCH = }\n", *middle, end]), encoding="utf-8")
print(len(script.read_text(encoding="utf-8").splitlines()), "lines")

# %% [markdown]
# The script names no computer. It finds the others in `TF_CONFIG`, an **environment variable**: a
# setting given to a program as it starts. This one says "there are two workers, and you are 0":
#
# ```json
# {"cluster": {"worker": ["first:2222", "second:2222"]}, "task": {"type": "worker", "index": 0}}
# ```
#
# Each address is a computer's name and a **port**, a numbered door to knock at. `start_workers`
# plays the cluster: it starts two **processes** (running programs) here, at the **loopback**
# address, by which a computer talks to itself.
#
# ⚠️ A TensorFlow worker opens its port to *every* network that it can see, and asks for no
# password. Where Linux allows it, `start_workers` gives the workers a private network. On other
# computers it stops, and tells you how to go on safely.

# %%
checkpoints, began = new_folder(), time.perf_counter()
with start_workers(script, few_shards, checkpoints, epochs, seed) as unbroken:
    unbroken.wait()
seconds["two workers"] = time.perf_counter() - began

# %% [markdown]
# Between them the workers read 18,000 digits per epoch, all different: each exactly once. And their
# digests are equal. Two processes that never saw each other's digits hold the very same weights.

# %%
scores["two workers"] = accuracy(keras.saving.load_model(Path(checkpoints) / "model.keras"))
for name, score in scores.items():
    print(f"{name}: {score:.1%} in {seconds[name]:.0f} s")

# %% [markdown]
# The accuracies are within two points; only the order of the digits differed. But two
# workers on two cores are slower. One process was already using both cores, and workers must
# also start up and talk. A cluster pays when each worker brings its own hardware, and a step takes
# much longer than exchanging its gradients.
#
# ## When a worker dies
#
# Run enough computers for long enough, and one will fail. Let us cause that: wait for the first
# checkpoint, then kill worker 1.

# %%
rescue = new_folder()
try:
    with start_workers(script, few_shards, rescue, epochs, seed) as broken:
        broken.wait(until="epoch 1 saved")
        broken.kill(1)
        broken.wait()
except CourseError as error:
    print(error)

# %% [markdown]
# An all-reduce needs everyone, so one death stops the job, and leaving the `with` block ends the
# other workers. The fix is to run the same command again, with the same checkpoint folder.

# %%
with start_workers(script, few_shards, rescue, epochs, seed) as resumed:
    resumed.wait()

# %% [markdown]
# Both workers carry on from the checkpoint, and only the unfinished epoch is repeated. Compare the
# digests with those of the unbroken run: they are the same, as if nothing had happened.
#
# ## Your turn: train from a stream
#
# `clothes_shards` lists ten TFRecord files with 8,000 pictures of clothes, 28 by 28. Each record
# has an `"image"` and a `"label"`, stored as our digits were. But someone wrote **one class to
# each shard**, so reading them in order would give 800 T-shirts, then 800 trousers, and so on.
#
# Write a pipeline that parses and mixes them, and train `clothes_model` from it, with `fit` or with
# a loop of your own. It takes pixels of 0 to 255 and ends with softmax. **The pass mark is 80%**,
# on 1,000 other pictures. Copy any code that you need into this cell.

# %% tags=["exercise", "task"]
clothes_shards = clothes_files.as_shards()


# <solution>
def parse_clothes(records):
    raw, integer = tf.io.FixedLenFeature([], tf.string), tf.io.FixedLenFeature([], tf.int64)
    fields = tf.io.parse_example(records, {"image": raw, "label": integer})
    return tf.reshape(tf.io.decode_raw(fields["image"], tf.uint8), [-1, 28, 28, 1]), fields["label"]


mixed = tf.data.Dataset.from_tensor_slices(clothes_shards).repeat()
mixed = mixed.interleave(tf.data.TFRecordDataset, cycle_length=10).shuffle(1_000)
mixed = mixed.batch(64).map(parse_clothes).prefetch(2)

clothes_model = keras.Sequential([keras.Input((28, 28, 1)), layers.Rescaling(1 / 255)])
clothes_model.add(layers.Conv2D(32, 5, strides=2, activation="relu"))
clothes_model.add(layers.Flatten())
clothes_model.add(layers.Dense(10, activation="softmax"))
clothes_model.compile(keras.optimizers.Adam(0.003), "sparse_categorical_crossentropy")
clothes_model.fit(mixed, epochs=5, steps_per_epoch=125, verbose=2)
# </solution>

check("11.from_shards", clothes_model)
# hint: Start from `parse` and `stream` above. `fit` wants `(images, labels)` pairs.
# hint: `interleave` with `cycle_length=10` takes a record from every shard in turn. Shuffle the
#   records after that, and before `batch`.
# hint: One convolution with 32 filters is enough. If your pipeline repeats, give `fit` a
#   `steps_per_epoch`. About 600 batches of 64 are enough. If it does not repeat, Keras may warn
#   that the input "ran out of data", which does no harm.

# %% tags=["results"]
from course_utils.runtime import record

record(
    digits=len(images[:18_000]),
    first_numbers=first["number"].numpy(),
    rates=rates,
    model_rate=model_rate,
    seen=seen[-1],
    memory=memory,
    million_accuracy=million_accuracy,
    photo_shards=builder.info.splits["train"].num_shards,
    photo_counts=[len(training), len(held_out)],
    replicas=replicas,
    copies_equal=copies_equal,
    mirrored_accuracy=mirrored_accuracy,
    epochs=epochs,
    scores=scores,
    seconds=seconds,
    unbroken=unbroken.lines,
    broken=broken.lines,
    resumed=resumed.lines,
    summary=f"{seen[-1]:,} digits streamed; two workers reach {scores['two workers']:.1%}",
)

# %% [markdown]
# ## Quiz

# %% [markdown] tags=["quiz"]
# **1. Alone, your pipeline gives 500 photos a second and your model takes 2,000. What helps?**
# - [ ] A second GPU | It would wait for photos, just as the first does.
# - [x] A faster pipeline | The input is the bottleneck.
# - [ ] A smaller model | The model already has time to spare.

# %% [markdown] tags=["quiz"]
# **2. A rate of 0.001 suits batches of 64 on one GPU. You move to four, with 64 each. Try what?**
# - [ ] 0.00025 | There are now fewer updates, so smaller ones would learn far less.
# - [x] 0.004 | The global batch is four times as large: that is the linear scaling rule.
# - [ ] 0.001 | It may work, but each epoch then gets only a quarter as far.

# %% [markdown] tags=["quiz"]
# **3. Why does a checkpoint hold the optimizer as well as the weights?**
# - [x] It remembers recent gradients | Adam uses them to size its steps. Without them,
#   a resumed run takes a different path.
# - [ ] The model cannot predict without it | Predicting needs only the weights.
# - [ ] It holds the training data | The data stays in the shards.

# %% [markdown]
# ## Recap
#
# - Shards and a shuffle buffer let you train on any amount of data in the same memory.
# - Batch before you map, cache before you augment, and time each part to find the bottleneck.
# - A strategy splits a global batch among replicas, and all-reduce keeps their weights equal.
# - A training step is: predict, measure the loss, take the gradients, update.
# - Workers fail. Checkpoints make that cheap.
#
# ## Next
#
# The course's `docs/clusters.md` shows how to run today's script on real machines. Two
# more lessons can be taken in any order: [13 · Whole numbers](13_whole_numbers.ipynb), and [12 ·
# Can you do it in an empty notebook?](12_without_helpers.ipynb)
