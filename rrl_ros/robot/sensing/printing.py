"""Markers on paper, at their true size."""

from collections.abc import Iterator
from io import BytesIO
from itertools import product

from PIL import Image, ImageDraw, ImageOps

from rrl_ros.robot.lettering import font
from rrl_ros.robot.sensing.markers import ITEM_MARKER, PERSON_MARKER, VEST, Markers
from rrl_ros.robot.sensing.pictures import picture

DOTS_PER_METRE = 6000
_A4, _A3 = (0.21, 0.297), (0.297, 0.42)
_INCH = 0.0254


def pages(markers: Markers) -> Iterator[Image.Image]:
    """A sheet of A4 with the six faces of each item, and four of A3 for each person."""
    faces = [*product((0.04, 0.11), (0.05, 0.12, 0.19))]
    for name, marker in markers.items.items():
        yield _page(_A4, name, marker, ITEM_MARKER, faces)
    for name, worn in markers.people.items():
        for part, marker in zip(VEST, worn, strict=True):
            yield _page(_A3, f"{name}, {part}, this way up", marker, PERSON_MARKER, [(0.023, 0.08)])


def pdf(markers: Markers) -> bytes:
    (first, *others), file = pages(markers), BytesIO()
    first.save(file, "PDF", save_all=True, append_images=others, resolution=DOTS_PER_METRE * _INCH)
    return file.getvalue()


def _page(
    paper: tuple[float, float], title: str, marker: int, side: float,
    places: list[tuple[float, float]],
) -> Image.Image:  # fmt: skip
    page = Image.new("1", _dots(*paper), 1)
    caption = f"{title}: marker {marker}. The black square is {side * 1000:g} mm."
    ImageDraw.Draw(page).text(_dots(0.02, 0.02), caption, 0, font(24))
    square = Image.fromarray(picture(marker, round(side * DOTS_PER_METRE)))
    for place in places:
        page.paste(ImageOps.expand(square, 1), _dots(*place))  # with a line to cut along
    return page


def _dots(x: float, y: float) -> tuple[int, int]:
    return round(x * DOTS_PER_METRE), round(y * DOTS_PER_METRE)
