"""The fonts of a drawing: DejaVu Sans, which comes with matplotlib, then the system's."""

from __future__ import annotations

import shutil
import tempfile
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import matplotlib
import typst
from matplotlib.ft2font import FT2Font

from graphchef.errors import listing, warn

FAMILY = "DejaVu Sans"
FOLDER = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
REGULAR, BOLD = FOLDER / "DejaVuSans.ttf", FOLDER / "DejaVuSans-Bold.ttf"
MEASURING_SIZE = 100


@contextmanager
def font_book() -> Iterator[typst.Fonts]:
    """typst takes whole folders, and matplotlib's holds a font that answers for any character with a box."""
    with tempfile.TemporaryDirectory() as folder:
        for file in REGULAR, BOLD:
            shutil.copyfile(file, Path(folder) / file.name)
        yield typst.Fonts(include_embedded_fonts=False, font_paths=[folder])


def width_of(text: str) -> float:
    """In ems."""
    return sum(map(_advance, text))


@cache
def _regular() -> FT2Font:
    font = FT2Font(str(REGULAR))
    font.set_size(MEASURING_SIZE, 72)
    return font


@cache
def _advance(char: str) -> float:
    if not _regular().get_char_index(ord(char)):
        return 1.0  # what DejaVu lacks is most often square
    return _regular().load_char(ord(char)).linearHoriAdvance / 2**16 / MEASURING_SIZE


def warn_of_missing_glyphs(text: str, book: typst.Fonts) -> None:
    missing = _lacking(str(REGULAR), {char for char in text if unicodedata.category(char)[0] not in "CZ"})
    for path in {font.path for font in book.fonts() if font.path}:
        missing = missing and _lacking(path, missing)
    if missing:
        warn(
            f"No installed font has {listing(sorted(missing))}, so the drawing shows boxes there. "
            "Install a font for that script, such as one of the Noto family."
        )


def _lacking(path: str, chars: set[str]) -> set[str]:
    try:
        font = FT2Font(path)
    except (OSError, RuntimeError):
        return chars
    return {char for char in chars if not font.get_char_index(ord(char))}
