from lessons.answers import trained

HANDS = trained(
    "hands",
    shape=(32, 32, 3),
    optimizer="keras.optimizers.Adam(0.003)",
    fit="x_train, y_train, epochs=20",
)
SCORED = "right = hands.predict(x_val, verbose=0).argmax(1) == y_val\n"
INTERVAL = "interval = binomtest(right.sum(), len(right)).proportion_ci()\n"
MISTAKES = {
    "04.margin": {
        "margin = lambda a, n: np.sqrt(a * (1 - a) / n)": "1.96 is missing",
        "margin = lambda a, n: 1.96 * np.sqrt(a * (1 - a)) / n": "inside the square root",
    },
    "04.balanced_accuracy": {
        "balanced_accuracy = lambda c: c.trace() / c.sum()": "plain accuracy",
        "balanced_accuracy = lambda c: (c.diagonal() / c.sum(0)).mean()": "precision",
        "balanced_accuracy = lambda c: np.median(c.diagonal() / c.sum(1))": "mean of the recalls",
        "balanced_accuracy = lambda c: 0.988": "own `confusion`",
    },
    "04.when_sure": {
        "when_sure = lambda p, y, t: ((p.max(1) >= t).sum(), 1)": "not the count",
        "when_sure = lambda p, y, t: ((p.max(1) >= t).mean(), (p.argmax(1) == y).mean())": "3 of",
        "when_sure = lambda p, y, t: (0.75, 0.5)": "Swap",
        "when_sure = lambda p, y, t: (50, 75)": "percentages",
        "when_sure = lambda p, y, t: (0.5, 0.75)": "at or above 0.9",
        "when_sure = lambda p, y, t: (0.99, 0.99)": "own `probabilities`",
    },
    "04.hands": {
        f"{trained('hands', fit=None)}interval, weakest = (0, 1), 0": "should take (32, 32, 3)",
        f"{HANDS}{SCORED}{INTERVAL}weakest = 0.55": "not its recall",
    },
}


def check_quick_run(r, folder):
    assert r.accuracy > 0.99
    assert r.entries_agree
    assert (folder / "submission.csv").read_text().startswith("ImageId,Label\n1,7\n2,2\n")


def claims(r):
    return {
        "It scores about 99%": r.accuracy >= 0.984,
        "less than a third of a point": max(abs(end - r.accuracy) for end in r.interval) < 0.0033,
        "above 95% on both": r.weakest_class > 0.95,
        "it does mean something": r.typical["wrong answers"] < r.typical["right answers"] - 0.1,
        "more than 70% confidence": r.surest_letter > 0.7,
        "still see the 7": r.first_label == 7,
    }
