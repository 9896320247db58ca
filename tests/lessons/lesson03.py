from course_utils.export.bundle import read_bundle

MISTAKES = {
    "03.cross_entropy": {
        "cross_entropy = lambda p, y: np.log(p[range(len(y)), y]).mean()": "minus sign",
        "cross_entropy = lambda p, y: -np.log(p.max(1)).mean()": "true label's",
    },
    "03.stopping_epoch": {
        "stopping_epoch = lambda losses, n: np.argmin(losses) + 1": "Epoch 2 is best",
        "stopping_epoch = lambda losses, n: np.flatnonzero(np.diff(losses) > 0)[0] + 1 + n": (
            "starts the count again"
        ),
    },
    "03.my_rate": {
        "my_rate = 0.1": "Too large",
        "my_rate = 0.01": "Too small",
        "my_rate = 0.045": "bounces",
    },
}


def check_quick_run(r, folder):
    assert r.ladder["+ tuned for speed"] > 0.9
    assert read_bundle(folder / "models" / "digits").scores["validation_accuracy"] > 0.9


def claims(r):
    first, last = r.ladder["one convolution, Adam"], r.ladder["+ tuned for speed"]
    sgd, rmsprop, adam = (r.optimizers[name] for name in ("SGD", "RMSprop", "Adam"))
    healthy, overfit = r.healthy, r.overfit
    return {
        "About a tenth each": r.untrained[0] > 0.06 and r.untrained[1] < 0.15,
        "The loss went down": r.step[1] < r.step[0],
        "Both losses fall": all(healthy[k][-1] < healthy[k][0] for k in ("loss", "val_loss")),
        "validation score is the better one": healthy["val_accuracy"][0] > healthy["accuracy"][0],
        "every training digit right": overfit["accuracy"][-1] == 1,
        "under 90% of the others": overfit["val_accuracy"][-1] < 0.9,
        "turns round and *rises*": overfit["val_loss"][-1] > min(overfit["val_loss"]) + 0.03,
        "learns more slowly": r.dropout_loss[0] > overfit["val_loss"][0],
        "stays lower in the second half": sum(r.dropout_loss[15:]) < sum(overfit["val_loss"][15:]),
        "close, and well ahead": abs(rmsprop - adam) < 0.015 and min(rmsprop, adam) > sgd + 0.04,
        "less than a third": 1 - last < (1 - first) / 3,
        "reaches 99%": last >= 0.99,
    }
