import io
from itertools import pairwise
from types import SimpleNamespace

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter
from IPython.display import DisplayHandle
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_output

from course_tools.authoring.publishing import tidy_outputs
from course_utils.plots import style, training
from course_utils.plots.images import show_channels, show_heat, show_images, show_numbers
from course_utils.plots.style import allow_names
from course_utils.plots.training import show_confusion
from course_utils.runtime import CourseError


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


@pytest.mark.parametrize("names", [["daisy", "dandelion", "roses", "sunflowers"], ["cats", "dogs"]])
def test_class_names_do_not_run_together(monkeypatch, names):
    monkeypatch.setattr(plt, "show", lambda: None)
    show_confusion(np.eye(len(names), dtype=int), names, title="Names")
    plt.gcf().canvas.draw()
    boxes = [label.get_window_extent() for label in plt.gca().get_xticklabels()]
    plt.close()
    assert min(right.x0 - left.x1 for left, right in pairwise(boxes)) > 5


@pytest.fixture
def outputs(monkeypatch):
    """All that was sent to each display, by its id."""
    held = {}

    def publish(handle, data, **_):
        held.setdefault(handle.display_id, []).append(data)

    monkeypatch.setattr(DisplayHandle, "display", publish)
    monkeypatch.setattr(DisplayHandle, "update", publish)
    return held


def fit(callback, metrics, **settings):
    import keras

    model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(2, activation="softmax")])
    model.compile("sgd", "sparse_categorical_crossentropy", metrics=metrics, run_eagerly=True)
    data = np.eye(2), np.arange(2)
    stop = keras.callbacks.EarlyStopping("loss", min_delta=9, patience=5)
    model.fit(*data, validation_data=data, verbose=0, callbacks=[callback, stop], **settings)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("metrics", [["accuracy"], ["sparse_categorical_accuracy"], []])
def test_live_curves_grow_in_one_place_and_end_on_the_whole_run(outputs, monkeypatch, metrics):
    figures, as_output = [], training.as_output
    monkeypatch.setattr(training, "as_output", lambda f: figures.append(f) or as_output(f))
    open_before = plt.get_fignums()
    fit(training.live_curves("Mine"), metrics, epochs=100, validation_freq=4)

    [versions] = outputs.values()
    assert 2 <= len(figures) < 6, "short epochs must not each be drawn"
    assert len(figures[0].axes[0].lines[0].get_xdata()) == 1
    loss, accuracy = figures[-1].axes
    assert [list(line.get_xdata()) for line in loss.lines] == [[1, 2, 3, 4, 5, 6], [4]]
    assert loss.get_xlim()[1] < 7, "it stopped early"
    assert len(accuracy.lines) == 2 * len(metrics)
    assert versions[-1]["text/plain"].startswith("Mine")
    assert plt.get_fignums() == open_before, "the notebook would show an open figure again"


def test_one_callback_serves_two_runs(outputs):
    callback = training.live_curves()
    fit(callback, [], epochs=1)
    fit(callback, [], epochs=3, initial_epoch=1)
    assert len(outputs) == 2
    assert list(callback.logs["loss"]) == [2, 3]


def test_scores_whose_epochs_are_unknown_are_not_drawn(monkeypatch, capsys):
    monkeypatch.setattr(plt, "show", lambda: None)
    history = SimpleNamespace(history={"loss": [5, 4, 3, 2, 1], "val_loss": [4]})
    training.show_curves(history, title="Mine")
    assert [line.get_label() for line in plt.gcf().axes[0].lines] == ["training"]
    assert "live_curves" in capsys.readouterr().out
    plt.close()


def test_every_figure_in_a_notebook_gets_alt_text(monkeypatch):
    formatter, shown = DisplayFormatter(), []
    monkeypatch.setattr(style, "get_ipython", lambda: SimpleNamespace(display_formatter=formatter))
    monkeypatch.setattr(plt, "show", lambda: shown.append(formatter.format(plt.gcf())))
    style.use_style()
    training.show_bars({"cat": 0.5}, title="Scores", label="accuracy")
    show_images(np.zeros((2, 4, 4)), ["a", "b\nc"], title="Two")
    plt.subplots()[1].set(title="By hand", xlabel="time", ylabel="MB")
    plt.show()
    assert [metadata["image/png"]["alt"] for _, metadata in shown] == [
        "Scores. Bars of accuracy. cat: 50.0%",
        "Two. a; b c",
        "By hand. MB against time",
    ]


DIGITS, WORDS = np.zeros((20, 28, 28, 1)), ["Monstera deliciosa variegata, a cutting"] * 20
FIGURES = {
    "ten digits": lambda: show_images(DIGITS[:10], range(10), title="T"),
    "long captions": lambda: show_images(DIGITS[:4], WORDS, title="T"),
    "strips": lambda: show_images(np.zeros((4, 32, 128)), ["422"] * 4, title="T"),
    "maps": lambda: show_channels(np.zeros((7, 7, 8)), ["no. 1279"] * 8, title="T"),
    "heat": lambda: show_heat(np.zeros((4, 9, 9, 3)), np.zeros((4, 2, 2)), WORDS, title="T"),
    "confusion": lambda: show_confusion(np.eye(10, dtype=int) * 1100, "0123456789", title="T"),
}


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_can_be_read_on_a_phone(monkeypatch, name):
    monkeypatch.setattr(plt, "show", lambda: None)
    FIGURES[name]()
    figure = plt.gcf()
    figure.draw_without_rendering()
    plt.close(figure)
    scale = min(328 / figure.bbox.width, 1)  # the width of a page's text on a small phone
    texts = [text for axis in figure.axes for text in (axis.title, *axis.texts) if text.get_text()]
    assert min(text.get_size() for text in texts) * figure.dpi / 72 * scale >= 9
    boxes = [text.get_window_extent() for text in texts]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert all(axis.bbox.width * scale >= 55 for axis in figure.axes)


def test_a_figure_from_a_lesson_without_the_helpers_is_published_with_its_title():
    png = style.as_output(Figure((1, 1)))[0]["image/png"]
    plain, described = (
        new_output("display_data", {"image/png": png}, metadata=metadata)
        for metadata in ({}, {"image/png": {"alt": "Its own"}})
    )
    cell = new_code_cell('axis.set(title="Five ways", xlabel="score")', outputs=[plain, described])
    alts = [output.metadata["image/png"]["alt"] for output in tidy_outputs(cell, {})]
    assert alts == ["Five ways", "Its own"]


@pytest.fixture
def figure(monkeypatch):
    """The figure that is drawn next."""
    monkeypatch.setattr(plt, "show", lambda: None)
    yield plt.gcf
    plt.close("all")


@pytest.mark.parametrize(
    ("grid", "written"),
    [
        ([[255, 0], [3, 17]], {"255", "0", "3", "17"}),
        ([[255.0, 0.0], [3.0, 17.0]], {"255", "0", "3", "17"}),
        ([[0.96, 0.04], [0.25, 0.75]], {"0.96", "0.04", "0.25", "0.75"}),
    ],
)
def test_a_table_of_numbers_may_hold_floats(figure, grid, written):
    show_confusion(grid, "ab", title="T")
    assert {text.get_text() for text in figure().axes[0].texts} == written
    show_numbers(grid, title="T")
    assert {text.get_text() for text in figure().axes[0].texts} == written


@pytest.mark.parametrize(
    ("images", "captions", "told"),
    [
        (DIGITS[0], None, r"\[image\]"),
        (DIGITS[0, :, :, 0], None, r"\[image\]"),
        (np.zeros((64, 64, 3)), None, r"\[image\]"),
        (DIGITS[:3], ["a", "b"], "2 captions for 3 images"),
    ],
)
def test_a_wrong_call_of_show_images_is_explained(figure, images, captions, told):
    with pytest.raises(CourseError, match=told):
        show_images(images, captions, title="T")


def test_captions_may_be_an_array_or_a_pipelines_labels(figure):
    import tensorflow as tf

    show_images(tf.zeros((2, 4, 4, 1)), tf.constant([3, 7]), title="T")
    assert [axis.get_title() for axis in figure().axes] == ["3", "7"]
    show_channels(np.zeros((4, 4, 2)), np.array([3, 7]), title="T")
    assert [axis.get_title() for axis in figure().axes[:2]] == ["3", "7"]
