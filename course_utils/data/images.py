"""The one image opener, and the one way in which a photo is prepared for a model."""

import contextlib
import functools
import io
import threading
import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageOps, ImageStat

from course_utils.runtime import CourseError

MAX_PIXELS = 400_000_000
DIGIT_DETAIL = 1400  # a large photo is decoded no smaller than this, to keep its writing legible
FORMATS = ("JPEG", "PNG", "GIF", "BMP", "PPM", "WEBP", "TIFF")
_TOO_LARGE = f"has more than {MAX_PIXELS // 10**6} million pixels. Save a smaller copy."
_HUGE_PIXELS = 50_000_000
_ONE_HUGE_IMAGE_AT_A_TIME = threading.Lock()

# Pillow's own limit is below a 200-megapixel phone photo.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
# Its warnings are about odd metadata, which does not change the picture.
warnings.filterwarnings("ignore", module=r"PIL\.")

Source = Path | str | bytes


class BadImage(CourseError):
    """A file that gives no picture. `reason` is the message without the file's name."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(name, reason)
        self.reason = reason

    def __str__(self) -> str:
        return " ".join(self.args)


def open_image(source: Source, at_least: int | None = None) -> Image.Image:
    """Decode a file, whatever its extension, to an upright, opaque image in mode L or RGB.

    With `at_least`, a large image may come back smaller, but with no side below that.
    Its `info["full_side"]` is the longer side in the file.
    """
    name = "The file" if isinstance(source, bytes) else Path(source).name
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as file:
            if not (head := file.read(12)):
                raise BadImage(name, "is empty.")
            if head == b"version http":
                raise BadImage(name, "is a Git LFS pointer, not the photo. Run `git lfs pull`.")
            formats = _phone_formats() if head[4:8] == b"ftyp" else FORMATS
            stored = Image.open(file, formats=formats)
            full_side, image = max(stored.size), _decode(stored, at_least)
            image.info["full_side"] = full_side
            return image
    except (BadImage, ImportError, MemoryError):
        raise
    except Image.UnidentifiedImageError:
        reason = "is not an image (JPEG, PNG, WebP, HEIC, AVIF, GIF, BMP or TIFF)."
    except Image.DecompressionBombError:
        reason = _TOO_LARGE
    except Exception as error:  # decoders raise all sorts of errors on broken files
        if isinstance(error, OSError) and error.filename:
            reason = f"cannot be read: {error.strerror}."
        else:
            reason = "is damaged or cut short. Copy or save it again."
    raise BadImage(name, reason)


def squash(image: Image.Image, width: int, height: int) -> Image.Image:
    """The whole image at a new size: nothing is cropped, so its proportions may change."""
    return image.resize((width, height), Image.Resampling.BILINEAR)


def photo_pixels(source: Source, size: int) -> NDArray[np.uint8]:
    """A photo as every model takes it: (size, size, 3), from 0 to 255."""
    # From twice the size, the result is close to that of a browser, which decodes in full.
    image = squash(open_image(source, at_least=2 * size), size, size)
    return np.array(image if image.mode == "RGB" else image.convert("RGB"))


@functools.cache
def _phone_formats() -> tuple[str, ...]:
    from pillow_heif import register_heif_opener

    register_heif_opener(thumbnails=False)
    Image.init()
    return tuple(name for name in ("AVIF", "HEIF") if name in Image.OPEN)


def _decode(image: Image.Image, at_least: int | None) -> Image.Image:
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    drafted = image.draft(None, (at_least, at_least)) if at_least else None
    huge = image.width * image.height > _HUGE_PIXELS
    with _ONE_HUGE_IMAGE_AT_A_TIME if huge else contextlib.nullcontext():
        image.load()
        if huge and at_least:
            # Shrinking first keeps the copies made below small. Any mode can be sampled so.
            step = max(1, min(image.size) // max(2 * at_least, 2000))
            size = (image.width // step, image.height // step)
            return _plain(image.resize(size, Image.Resampling.NEAREST))
        if drafted and (box := drafted[1])[2:] != image.size:
            # A reduced JPEG is padded to whole pixels, which would shift the picture a little.
            return _plain(image.resize((int(box[2]), int(box[3])), Image.Resampling.BILINEAR, box))
        return _plain(image)


def _plain(image: Image.Image) -> Image.Image:
    with contextlib.suppress(Exception):  # broken EXIF is no reason to refuse a good picture
        ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith(("I", "F")):
        return _eight_bit(image)
    if image.has_transparency_data:
        return _on_background(image)
    if image.mode in ("L", "RGB"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def _eight_bit(image: Image.Image) -> Image.Image:
    """Scale deep pixels down. Pillow's own conversion clips them."""
    values = np.nan_to_num(np.array(image, np.float32), copy=False, posinf=0)
    brightest = float(values.max())
    usual = (1, 255, 1023, 4095, 16383, 65535)  # cameras put 10, 12 or 14 bits in files of 16
    values *= 255 / next((white for white in usual if brightest <= white), brightest)
    return Image.fromarray(values.clip(0, 255).round().astype(np.uint8))


def _on_background(image: Image.Image) -> Image.Image:
    """Lay the image on white, or on black if what is visible of it is light."""
    if image.mode not in ("LA", "RGBA"):
        image = image.convert("RGBA")
    alpha = image.getchannel("A")
    mode = image.mode.removesuffix("A")
    if alpha.getextrema()[0] == 255:
        return image.convert(mode)
    light = ImageStat.Stat(ImageChops.multiply(image.convert("L"), alpha)).sum[0] * 255
    is_light = light > 127 * ImageStat.Stat(alpha).sum[0]
    background = Image.new(mode, image.size, "black" if is_light else "white")
    background.paste(image, mask=alpha)
    return background
