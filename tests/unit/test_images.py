import io
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageOps

from course_utils.data import images
from course_utils.data.images import open_image, photo_pixels
from course_utils.runtime import CourseError


def corner(size=(60, 40)):
    """Light grey, with a dark top left quarter."""
    image = Image.new("L", size, 200)
    image.paste(40, (0, 0, size[0] // 2, size[1] // 2))
    return image


def saved(image, file_format="PNG", **options):
    file = io.BytesIO()
    image.save(file, file_format, **options)
    return file.getvalue()


def gap(image, expected):
    return np.abs(np.asarray(image.convert("L"), float) - np.asarray(expected)).mean()


@pytest.mark.parametrize(
    "form", ["PNG P", "PNG LA", "PNG RGBA", "JPEG CMYK", "WEBP RGB", "GIF L", "BMP RGB", "TIFF F"]
)
def test_content_decides_and_not_the_extension(tmp_path, form):
    file_format, mode = form.split()
    (tmp_path / "a.jpg").write_bytes(saved(corner().convert(mode), file_format))
    image = open_image(tmp_path / "a.jpg")
    assert image.mode in ("L", "RGB")
    assert gap(image, corner()) < 2


def test_heic_opens():
    import pillow_heif

    file = io.BytesIO()
    pillow_heif.from_pillow(corner().convert("RGB")).save(file)
    assert gap(open_image(file.getvalue()), corner()) < 3


def test_a_png_loads_no_heic_decoder(tmp_path):
    corner().save(tmp_path / "a.png")
    code = (
        "import sys; from course_utils.data.images import open_image; open_image(sys.argv[1]);"
        "sys.exit('pillow_heif' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "a.png"]).returncode == 0


def test_sixteen_bits_are_scaled():
    deep = Image.fromarray(np.asarray(corner(), np.uint16) * 257)
    assert gap(open_image(saved(deep)), corner()) == 0


def test_ten_bits_are_visible():
    deep = Image.fromarray(np.linspace(0, 1000, 64).reshape(8, 8).astype(np.uint16))
    assert open_image(saved(deep)).getextrema() == (0, 249)


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_exif_turns_the_picture_upright(file_format):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    stored = saved(corner().transpose(Image.Transpose.ROTATE_90), file_format, exif=exif)
    assert gap(open_image(stored), corner()) < 2


@pytest.mark.parametrize(("ink", "background"), [(0, 255), (127, 255), (128, 0), (255, 0)])
@pytest.mark.parametrize("mode", ["LA", "RGBA"])
def test_ink_on_transparency_stays_visible(ink, background, mode):
    image = Image.new("LA", (4, 4), (255 - ink, 0))
    image.putpixel((0, 0), (ink, 255))
    pixels = np.asarray(open_image(saved(image.convert(mode))).convert("L"))
    assert (pixels[0, 0], pixels[3, 3]) == (ink, background)


def test_a_reduced_jpeg_is_large_enough_and_not_shifted():
    data = saved(ImageOps.invert(corner((1001, 801))), "JPEG")
    assert open_image(data, at_least=100).size == (125, 100)
    in_full = images.squash(open_image(data), 50, 50)
    pixels = photo_pixels(data, 50)
    assert (pixels.shape, pixels.dtype) == ((50, 50, 3), np.uint8)
    assert np.abs(pixels[..., 0] - np.asarray(in_full, int)).max() <= 10


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"Draw a seven.", "is not an image"),
        (saved(Image.effect_noise((64, 64), 50), "JPEG")[:900], "is damaged or cut short"),
        (b"P5 30000 20000 255 ", "has more than 400 million pixels"),
        (b"P5 90000 90000 255 ", "has more than 400 million pixels"),
        (None, "cannot be read"),
    ],
    ids=["empty", "text", "cut", "large", "vast", "missing"],
)
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_a_bad_file_is_named_with_the_cause(tmp_path, data, cause):
    if data is not None:
        (tmp_path / "a.jpg").write_bytes(data)
    with pytest.raises(CourseError, match=f"a.jpg {cause}"):
        open_image(tmp_path / "a.jpg")


@given(st.sampled_from(["PNG", "JPEG", "WEBP"]), st.integers(30, 120), st.binary(max_size=4))
def test_corruption_gives_a_picture_or_a_message(file_format, place, junk):
    data = saved(corner(), file_format)
    try:
        assert open_image(data[:place] + junk + data[place + len(junk) :]).mode in ("L", "RGB")
    except CourseError as error:
        assert str(error).startswith("The file ")
