import tensorflow_datasets as tfds

from course_utils.data.mnist_tfds import prepare_mnist


def test_converting_makes_no_widget(home, monkeypatch):
    """In a notebook each of TFDS's bars is a widget, which a reopened lesson shows as an error."""
    bars, steps = [], []
    monkeypatch.setattr("tqdm.auto.tqdm", lambda items: bars.append(items) or items)
    monkeypatch.setattr(
        tfds.image_classification.MNIST,
        "download_and_prepare",
        lambda *_, **__: steps.extend(tfds.core.utils.tqdm([1, 2])),
    )
    tfds.enable_progress_bar()
    prepare_mnist()
    assert (steps, bars) == ([1, 2], [])
