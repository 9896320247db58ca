"""Pages of tidy handwriting, for the tests of `course predict` and of the app."""

from PIL import Image, ImageOps

from course_utils.handwriting.strokes import number_strokes, render


def ink_of(text, tall):
    """White on black, with the digits `tall` pixels high."""
    ink = ImageOps.invert(render(number_strokes(text, 36 / len(text)), 14 / len(text) + 1, 560))
    ink = ink.crop(ink.getbbox())
    return ink.resize((round(ink.width * tall / ink.height), tall))


def page_of(lines, tall=60, turn=0, paper=225):
    """`lines` holds a list of numbers for each line. `turn` is in degrees."""
    page = Image.new("L", (900, 700), paper)
    for row, line in enumerate(lines):
        x = 70
        for text in line:
            ink = ink_of(text, tall)
            page.paste(40, (x, 90 + round(1.7 * tall * row)), ink)
            x += ink.width + 2 * tall
    return page.rotate(turn, Image.Resampling.BILINEAR, fillcolor=paper)
