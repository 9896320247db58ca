import re
from itertools import pairwise

STREAMED = """
def parse(records):
    raw, integer = tf.io.FixedLenFeature([], tf.string), tf.io.FixedLenFeature([], tf.int64)
    fields = tf.io.parse_example(records, {{"image": raw, "label": integer}})
    return tf.reshape(tf.io.decode_raw(fields["image"], tf.uint8), [-1, 28, 28, 1]), fields["label"]
clothes_model = keras.Sequential([
    keras.Input((28, 28, 1)), layers.Rescaling(1 / 255), layers.Flatten(),
    layers.Dense({units}, activation="softmax"),
])
clothes_model.compile("adam", "sparse_categorical_crossentropy")
data = tf.data.TFRecordDataset(clothes_shards){mix}.batch(64).map(parse)
clothes_model.fit(data{then}, epochs={epochs}, verbose=0)
"""


def streamed(mix=".shuffle(8000)", then="", units=10, epochs=1):
    return STREAMED.format(mix=mix, then=then, units=units, epochs=epochs)


LOAD_ONCE = "load_once = lambda d, load, distort: d.map(load).cache().map(distort)"
MISTAKES = {
    "11.from_shards": {
        streamed(mix=""): "mix all ten shards",
        streamed(mix=".shuffle(100)"): "mix all ten shards",
        streamed(epochs=0): "not trained",
        streamed(epochs=0, units=11): "output layer",
        streamed(then=".map(lambda x, y: (x / 255, y))", epochs=3): "scaled twice",
        streamed(): "needs 80%",
    },
    "11.shard_count": {
        "shard_count = lambda mb, n: int(np.ceil(mb / 100))": "divided equally",
        "shard_count = lambda mb, n: mb // 100 // n * n": "over 100 MB",
        "shard_count = lambda mb, n: (mb // 100 // n + 1) * n": "fewer would be enough",
        "shard_count = lambda mb, n: mb / 100": "whole number",
    },
    "11.load_once": {
        "load_once = lambda d, load, distort: d.map(load).map(distort).cache()": "same distortions",
        "load_once = lambda d, load, distort: d.cache().map(load).map(distort)": "ran again",
        "load_once = lambda d, load, distort: d.map(load).cache()": "`distort` never ran",
        "load_once = lambda d, load, distort: d.map(distort).map(load)": "`load` first",
        "load_once = lambda d, load, distort: distort(load(d).cache())": "not a pipeline",
        "load_once = lambda d, load, distort: distort(d.map(load).cache())": "not a pipeline",
        LOAD_ONCE + ".repeat()": "`repeat`",
        LOAD_ONCE + ".repeat(2)": "`repeat`",
        LOAD_ONCE + ".batch(3)": "`batch`",
        LOAD_ONCE + ".take(4)": "missing",
        "load_once = lambda d, load, distort: d.repeat().map(load).cache()": "`repeat`",
    },
    "11.replica_loss": {
        "replica_loss = lambda losses, n: losses.mean()": "add up to 6",
        "replica_loss = lambda losses, n: losses.mean() / 2": "mean of all 6",
        "replica_loss = lambda losses, n: losses / n": "one number",
        "replica_loss = lambda losses, n: 3 * len(losses) / n": "own losses",
    },
}


def digests(lines):
    return dict(re.findall(r"^worker (\d) weights (\w+)$", "\n".join(lines), re.M))


def equal_weights(lines):
    found = digests(lines)
    return found.keys() == {"0", "1"} and found["0"] == found["1"]


def each_once(r, lines, first_epoch):
    return [line for line in lines if line.startswith("epoch")] == [
        f"epoch {epoch} saved: read {r.digits} digits, {r.digits} different"
        for epoch in range(first_epoch, r.epochs + 1)
    ]


def resumed(r):
    both = {f"worker {index} resumes after epoch 1" for index in (0, 1)} <= set(r.resumed)
    return both and not digests(r.broken) and each_once(r, r.resumed, 2)


def check_quick_run(r, folder):
    assert min(r.million_accuracy, *r.scores.values()) > 0.8
    assert r.mirrored_accuracy > 0.75
    assert r.copies_equal
    assert r.photo_counts == [1_546, 516]
    assert each_once(r, r.unbroken, 1)
    assert equal_weights(r.unbroken)
    assert resumed(r)
    assert digests(r.resumed) == digests(r.unbroken)


def claims(r):
    order = ["naive", "+ interleave", "+ batch first", "+ parallel map", "+ cache", "+ prefetch"]
    gains = {after: r.rates[after] / r.rates[before] for before, after in pairwise(order)}
    gap = abs(r.scores["one process"] - r.scores["two workers"])
    return {
        "go up in eights": r.first_numbers == list(range(0, 80, 8)),
        "several times as fast": r.rates["+ prefetch"] > 3 * r.rates["naive"],
        "batching first multiplies the rate more": max(gains, key=gains.get) == "+ batch first",
        "The naive input is slower than the model": r.rates["naive"] < r.model_rate,
        "train on a million examples": r.seen == 1_000_000,
        "Memory stays flat": max(r.memory) < 1.2 * r.memory[0],
        "reaches about 99%": 0.985 <= r.million_accuracy < 0.995,
        "TFDS wrote four shards": r.photo_shards == 4,
        "the copies are still equal": r.copies_equal and r.replicas >= 2,
        "read 18,000 digits per epoch, all different": r.digits == 18_000
        and each_once(r, r.unbroken, 1),
        "their digests are equal": equal_weights(r.unbroken),
        "within two points": gap < 0.02,
        "two workers on two cores are slower": r.seconds["two workers"] >= r.seconds["one process"],
        "only the unfinished epoch is repeated": resumed(r),
        "as if nothing had happened": digests(r.resumed) == digests(r.unbroken),
    }
