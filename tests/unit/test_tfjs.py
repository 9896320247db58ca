import pytest

from course_utils.export.tfjs import write_tfjs
from course_utils.runtime import CourseError


@pytest.mark.parametrize(
    ("kind", "settings", "told"),
    [
        ("DepthwiseConv2D", {"kernel_size": 3, "name": "odd"}, 'the DepthwiseConv2D layer "odd"'),
        ("Conv2D", {"filters": 4, "kernel_size": 3, "groups": 2}, "groups=2"),
        ("ReLU", {"negative_slope": 0.1}, "negative_slope=0.1"),
        ("Activation", {"activation": "hard_silu"}, "activation='hard_silu'"),
        ("Rescaling", {"scale": [1, 2]}, "scale="),
        ("GlobalAveragePooling2D", {"keepdims": True}, "keepdims=True"),
    ],
)
def test_what_tfjs_would_get_wrong_is_refused_by_name(tmp_path, kind, settings, told):
    import keras

    model = keras.Sequential([keras.Input((8, 8, 2)), getattr(keras.layers, kind)(**settings)])
    with pytest.raises(CourseError, match=told):
        write_tfjs(model, tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_only_a_sequential_model_is_written(tmp_path):
    import keras

    picture = keras.Input((4,))
    with pytest.raises(CourseError, match="a Functional model"):
        write_tfjs(keras.Model(picture, keras.layers.Dense(2)(picture)), tmp_path)
