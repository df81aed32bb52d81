"""The font for users' names in pictures. Pillow's own lacks accents."""

from PIL import ImageFont


def font(size: int) -> ImageFont.FreeTypeFont:
    from matplotlib.font_manager import findfont

    return ImageFont.truetype(findfont("DejaVu Sans"), size)
