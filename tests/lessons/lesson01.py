PAIRS = "make_batches = lambda x, y, n: tf.data.Dataset.from_tensor_slices((x, y))"
MISTAKES = {
    "01.average_of": {
        "average_of = lambda x, y, d: x[y == d].mean()": "one image",
        "average_of = lambda x, y, d: x.mean(axis=0)": "all the images",
        "average_of = lambda x, y, d: x[y == 3].mean(axis=0)": "right images",
        "average_of = lambda x, y, d: x[d].mean(axis=0)": "by its position",
    },
    "01.prepare": {
        "prepare = lambda x: x[..., None] / 255": "float64",
        "prepare = lambda x: x.astype('float32') / 255": "shape",
        "prepare = lambda x: x[..., None].astype('float32') / x.max()": "pixel of 100",
        "prepare = lambda x: x[..., None].astype('float32') // 255": "drops the fraction",
    },
    "01.split": {
        "split = lambda n: (np.arange(n)[: n * 4 // 5], np.arange(n)[n * 4 // 5 :])": "one end",
        "p = np.random.default_rng(0).permutation\n"
        "split = lambda n: (p(n)[: n * 4 // 5], p(n)[n * 4 // 5 :])": "only once",
        "split = lambda n: np.split(np.random.permutation(n), [n * 4 // 5])": "changes each time",
        "split = lambda n: ([i for i in range(n) if i % 5], range(0, n, 5))": "regular pattern",
        "split = lambda n: np.split(np.random.permutation(n), [n // 5])": "Swap",
    },
    "01.make_batches": {
        f"{PAIRS.replace('((x, y))', '(x, y)')}.shuffle(999).batch(n)": "double brackets",
        f"{PAIRS}.batch(n).shuffle(99)": "Shuffle before",
        f"{PAIRS}.shuffle(99)": "should hold 10",
        f"{PAIRS}.shuffle(n).batch(n)": "number of examples",
        f"{PAIRS}.shuffle(999).batch(10)": "should hold 8",
        f"{PAIRS}.shuffle(999).batch(n).repeat()": "never ends",
        f"{PAIRS}.shuffle(999).batch(n, drop_remainder=True)": "shorter batch",
        f"{PAIRS}.shuffle(999).batch(n).repeat(2)": "more than once",
        f"{PAIRS.replace('(x, y)', '(y, x)')}.shuffle(999).batch(n)": "Swap",
        f"{PAIRS.replace('(x, y)', '(x / 255, y)')}.shuffle(999).batch(n)": "pixels have changed",
    },
}


def check_quick_run(r, folder):
    assert r.csv_matches
    assert r.tfds_sizes == [55_000, 5_000]


def claims(r):
    return {
        "60,000 images, each of 28 rows and 28 columns": r.shape == [60_000, 28, 28],
        "about 11%": round(r.commonest, 2) == 0.11,
        "set aside 5,000": r.sizes == [55_000, 5_000, 10_000],
        'most of the "unseen" examples': r.leaked > 10,
        "bright in the red channel and dark in the blue": r.red_and_blue[0] > r.red_and_blue[1],
    }
