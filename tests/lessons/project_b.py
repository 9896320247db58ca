def run(fault, optimizer="'adam'", data="images, labels"):
    return (
        f"fault = {fault!r}\n"
        "model = model_1 = model_2 = model_3 = model_4 = network()\n"
        f"model.compile({optimizer}, 'sparse_categorical_crossentropy')\n"
    ) + (f"model.fit({data}, epochs=3, verbose=0)" if data else "")


def repair(fault, function):
    return f"fault = {fault!r}\n{function}"


TWO_PASSES = "(m.predict(b, verbose=0).argmax(1), np.concatenate([y for _, y in b]))"
GREY = "np.array(p.convert('L').resize((28, 28)))[..., None]"
MISTAKES = {
    "B.case_1": {
        run("too fast", data=None): "one of these names",
        run("leak", data=None): 'not "leak"',
        run("Learning rate", "keras.optimizers.Adam(0.5)"): "learning rate",
        run("learning_rate", "keras.optimizers.Adam(0.5)"): "new `network()`",
    },
    "B.case_2": {
        run("learning rate", data=None): "far from its default",
        run("pixel range", data="images / 255, labels"): "scaled twice",
    },
    "B.case_3": {
        run("output layer", data=None): "healthy run too",
        run("loss", data=None): "not trained",
    },
    "B.case_4": {
        run("leak", data=None): "better than",
        run("sorted data", data="images[labels < 8], labels[labels < 8]"): "every class",
        run("sorted data", data="images, np.random.permutation(labels)"): "match their labels",
    },
    "B.case_5": {
        repair(
            "shuffled predictions", f"answers_and_labels = lambda m, b: {TWO_PASSES}"
        ): "one pass",
        repair(
            "shuffled predictions", "answers_and_labels = lambda m, b: next(iter(b))"
        ): "200 whole",
        repair(
            "shuffled predictions",
            "answers_and_labels = lambda m, b: [*zip(*[(np.argmax(m(x), 1), y) for x, y in b])]",
        ): "np.concatenate",
    },
    "B.case_6": {
        repair(
            "leak", "honest_split = lambda t: np.split(np.arange(len(t)), [len(t) * 4 // 5])"
        ): "both sets",
        repair(
            "leak", "honest_split = lambda t: (np.arange(320), np.arange(320, 400))"
        ): "not of things",
    },
    "B.case_7": {
        repair("preparation", f"prepare = lambda p: {GREY}"): "still light",
        repair("preparation", f"prepare = lambda p: 1 - {GREY} / 255"): "0 to 255",
    },
}


def check_quick_run(r, folder):
    """The project has no shorter form, so every run shows every symptom."""
    assert [words for words, holds in claims(r).items() if not holds] == []


def claims(r):
    healthy = r.healthy
    return {
        "well below 1": healthy["loss"][-1] < 0.6,
        "near 80% or above": min(healthy["accuracy"][-1], healthy["val_accuracy"][-1]) > 0.78,
        "starts far *above* that of guessing": r.first["loss"][0] > 5,
        "stays under 30%": max(r.first["val_accuracy"]) < 0.3,
        "still above 1": 1 < r.second["loss"][-1] < r.second["loss"][0] < 2.31,
        "`target` means the labels": "target" in r.complaint and "output" in r.complaint,
        "below 10%": max(r.fourth["val_accuracy"]) < 0.1,
        "by hand is about 10%": r.fifth[0] > 0.75 and 0.06 < r.fifth[1] < 0.14,
        "almost 100%": r.sixth[0] > 0.97,
        "loses more than 15 points": r.sixth[1] < r.sixth[0] - 0.15,
        "under 20% right": r.seventh < 0.2,
    }
