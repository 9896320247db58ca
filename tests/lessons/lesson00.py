MISTAKES = {
    "00.count_mistakes": {
        "count_mistakes = lambda a, b: (a == b).sum()": "right answers",
        "count_mistakes = lambda a, b: a != b": "whole array",
        "count_mistakes = lambda a, b: (a != b).mean()": "a fraction",
        "count_mistakes = lambda a, b: (a != b).sum": "brackets",
        "count_mistakes = lambda a, b: (a > b).sum()": "mistakes, not",
        "def count_mistakes(a, b): (a != b).sum()": "`return` missing",
    }
}


def check_quick_run(r, folder):
    assert r.accuracy > 0.93


def claims(r):
    return {
        "About 96%": 0.953 <= r.accuracy < 0.967,
        "55,000 examples": r.examples == 55_000,
        "No class gets even half": r.least_decided < 0.5,
    }
