from lessons.answers import trained

from course_utils.export.bundle import read_bundle

DENSE = "layers.Flatten(), layers.Dense(256, 'relu'), layers.Dense(256, 'relu')"
MISTAKES = {
    "03.cross_entropy": {
        "cross_entropy = lambda p, y: np.log(p[range(len(y)), y]).mean()": "minus sign",
        "cross_entropy = lambda p, y: -np.log(p.max(1)).mean()": "true label's",
        "cross_entropy = lambda p, y: -np.log(p[range(len(y)), y].mean())": "logs first",
        "cross_entropy = lambda p, y: -np.log10(p[range(len(y)), y]).mean()": "natural",
        "cross_entropy = lambda p, y: -np.log(p[:, y]).mean()": "in place of the `:`",
    },
    "03.stopping_epoch": {
        "stopping_epoch = lambda losses, n: np.argmin(losses) + 1": "Epoch 2 is best",
        "stopping_epoch = lambda losses, n: np.flatnonzero(np.diff(losses) > 0)[0] + 1 + n": (
            "starts the count again"
        ),
        "def stopping_epoch(losses, n):\n"
        "    for epoch in range(1, len(losses) + 1):\n"
        "        if epoch - np.argmin(losses[:epoch]) > n: return epoch": "never stops early",
    },
    "03.careful": {
        trained("careful", fit="*mnist.train_and_validation(2000)[0]"): "learned digits",
        trained("careful", DENSE, fit="x_train, y_train, 100, epochs=60"): "overfitting",
        trained("careful", optimizer="'sgd'"): "train for longer",
    },
    "03.my_rate": {
        "my_rate = 0.1": "Too large",
        "my_rate = 0.01": "Too small",
        "my_rate = 0.045": "bounces",
    },
}


def check_quick_run(r, folder):
    assert r.ladder["+ tuned for speed"] > 0.9
    assert read_bundle(folder / "models" / "digits").scores["validation_accuracy"] > 0.85


def claims(r):
    first, last = r.ladder["small CNN, Adam"], r.ladder["+ tuned for speed"]
    sgd, rmsprop, adam = (r.optimizers[name] for name in ("SGD", "RMSprop", "Adam"))
    healthy, overfit = r.healthy, r.overfit
    ends_at = overfit["val_accuracy"][-1]
    return {
        "About a tenth each": r.untrained[0] > 0.06 and r.untrained[1] < 0.15,
        "The loss went down": r.step[1] < r.step[0],
        "Both losses end lower": all(healthy[k][-1] < healthy[k][0] for k in ("loss", "val_loss")),
        "stay close together": abs(healthy["loss"][-1] - healthy["val_loss"][-1]) < 0.04,
        "ends near 99%": healthy["val_accuracy"][-1] > 0.984,
        "validation score is the better one": healthy["val_accuracy"][0] > healthy["accuracy"][0],
        "climbs past 90%": overfit["accuracy"][-1] > 0.9,
        "*falls*, by more than five points": ends_at < max(overfit["val_accuracy"]) - 0.05,
        "the validation loss rises": overfit["val_loss"][-1] > min(overfit["val_loss"]) + 0.1,
        "learns more slowly": r.dropped["val_accuracy"][0] < overfit["val_accuracy"][0],
        "ends more than five points ahead": r.dropped["val_accuracy"][-1] > ends_at + 0.05,
        "also beats the long run": r.stopped[0] > ends_at + 0.03,
        "good after a few epochs": r.stopped[1] < 8,
        "close, and well ahead": abs(rmsprop - adam) < 0.015 and min(rmsprop, adam) > sgd + 0.04,
        "less than half": 1 - last < (1 - first) / 2,
        "reaches about 99%": last >= 0.988,
    }
