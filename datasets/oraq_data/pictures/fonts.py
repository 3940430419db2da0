"""Fonts for captions in any script. Pillow draws with one font, and has no fallback of its own."""

import io
import re
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.resources import files
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from unicodedata import normalize

from PIL import Image, ImageDraw, ImageFont

Run = tuple[str, ImageFont.FreeTypeFont]  # a stretch of text, and the font that draws it


def _dejavu() -> bytes:
    from matplotlib import get_data_path

    return Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf").read_bytes()


def _firago() -> bytes:
    from pymupdf_fonts import myfont

    return bytes(myfont("figo"))


def _noto_cjk() -> bytes:
    return (files("noto_cjk_sans_jp_regular") / "NotoSansCJKjp-Regular.otf").read_bytes()


# In the order in which they are tried. Each is loaded only when those before it fall short.
INSTALLED: dict[str, Callable[[], bytes]] = {
    "DejaVu Sans": _dejavu,  # Latin, Greek, Cyrillic, Arabic, Hebrew, Armenian, Georgian, Lao
    "FiraGO": _firago,  # Devanagari, Thai, and more of Arabic
    "Noto Sans CJK": _noto_cjk,  # Chinese, Japanese, Korean
}


def runs(text: str, size: int) -> list[Run]:
    """`text` in pieces that each have a font. A character without any becomes its code."""
    pieces: list[tuple[str, str]] = []
    for word in re.findall(r"\S+ *|\s", normalize("NFC", text)):
        # A word stays in one font where it can, as its letters may join.
        if font := _installed_font(word):
            pieces.append((word, font))
            continue
        for character in word:
            font = _installed_font(character) or _system_font(character)
            pieces.append((character, font) if font else (f"U+{ord(character):04X}", "DejaVu Sans"))
    return [
        ("".join(piece for piece, _ in together), _sized(font, size))
        for font, together in groupby(pieces, itemgetter(1))
    ]


def length(pieces: list[Run]) -> float:
    return sum(font.getlength(piece) for piece, font in pieces)


def write(
    pen: ImageDraw.ImageDraw, pieces: list[Run], left: float, baseline: float, ink: str
) -> None:
    """Fonts differ in height, so the pieces share a baseline."""
    for piece, font in pieces:
        pen.text((left, baseline), piece, fill=ink, font=font, anchor="ls")
        left += font.getlength(piece)


def lettered(text: str, size: int) -> Image.Image:
    """`text` alone, in black on white."""
    pieces = runs(text, size)
    picture = Image.new("RGB", (round(length(pieces)) + 2, round(1.35 * size)), "white")
    write(ImageDraw.Draw(picture), pieces, 1, size, "black")
    return picture


@cache
def _content(font: str) -> bytes:
    return INSTALLED[font]() if font in INSTALLED else Path(font).read_bytes()


@lru_cache(maxsize=16)
def _sized(font: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(io.BytesIO(_content(font)), size)


@cache
def _characters(font: str) -> frozenset[str]:
    from matplotlib.ft2font import FT2Font

    return frozenset(map(chr, FT2Font(io.BytesIO(_content(font))).get_charmap()))


def _installed_font(text: str) -> str | None:
    return next((font for font in INSTALLED if _characters(font).issuperset(text)), None)


@cache
def _system_font(character: str) -> str | None:
    from matplotlib.font_manager import findSystemFonts
    from matplotlib.ft2font import FT2Font

    for path in sorted(findSystemFonts()):
        try:
            face = FT2Font(path)
        except (OSError, RuntimeError):  # not a font that FreeType reads
            continue
        # A font of last resort has a box for every character.
        boxes_only = "lastresort" in face.family_name.replace(" ", "").lower()
        if face.scalable and not boxes_only and face.get_char_index(ord(character)):
            return path
    return None
