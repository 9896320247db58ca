"""Keeps a lesson's figures in its executed notebook, where tests hold the prose to them."""

import json
from typing import Any

RESULTS_TYPE = "application/vnd.course.results+json"


def record(**figures: Any) -> None:
    """Attach numbers, strings, lists and dicts (NumPy's too) to the cell, without showing them."""
    from IPython.display import display

    plain = json.loads(json.dumps(figures, default=lambda value: value.tolist()))
    display({RESULTS_TYPE: plain, "text/plain": "Results recorded."}, raw=True)
