MISTAKES = {
    "04.margin": {
        "margin = lambda a, n: np.sqrt(a * (1 - a) / n)": "1.96 is missing",
        "margin = lambda a, n: 1.96 * np.sqrt(a * (1 - a)) / n": "inside the square root",
    },
    "04.balanced_accuracy": {
        "balanced_accuracy = lambda c: c.trace() / c.sum()": "plain accuracy",
        "balanced_accuracy = lambda c: (c.diagonal() / c.sum(0)).mean()": "precision",
    },
    "04.when_sure": {
        "when_sure = lambda p, y, t: ((p.max(1) >= t).sum(), 1)": "not the count",
        "when_sure = lambda p, y, t: ((p.max(1) >= t).mean(), (p.argmax(1) == y).mean())": "3 of",
    },
}


def check_quick_run(r, folder):
    assert r.accuracy > 0.995
    assert r.entries_agree
    assert (folder / "submission.csv").read_text().startswith("ImageId,Label\n1,7\n2,2\n")


def claims(r):
    return {
        "It scores 99% or more": r.accuracy >= 0.99,
        "less than a quarter of a point": max(abs(end - r.accuracy) for end in r.interval) < 0.0025,
        "above 97% on both": r.weakest_class > 0.97,
        "right answers stay short of 100%": r.typical["right answers"] < 0.97,
        "it does mean something": r.typical["wrong answers"] < r.typical["right answers"] - 0.2,
        "more than 70% confidence": r.surest_letter > 0.7,
        "still see the 7": r.first_label == 7,
    }
