import io

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest

from course_utils.plots.style import allow_names
from course_utils.plots.training import show_confusion


@pytest.mark.filterwarnings("error::UserWarning")
def test_class_names_stay_text(monkeypatch):
    names, drawn = ["猫", r"$5 or \bad$", "<b>"], io.StringIO()
    monkeypatch.setattr(plt, "show", lambda: plt.savefig(drawn, format="svg"))
    monkeypatch.setattr("matplotlib_inline.backend_inline.set_matplotlib_formats", lambda _: None)
    with mpl.rc_context():
        allow_names(names)
        show_confusion(np.eye(3, dtype=int), names, title="Names")
    for written in (">猫<", r">$5 or \bad$<", ">&lt;b&gt;<"):
        assert written in drawn.getvalue()
