"""Users' names and numbers as text that is safe to print."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence

JOINERS = "\u200c\u200d"  # invisible, but part of ordinary spelling in Persian and Indic scripts


def printable(text: str) -> str:
    """`text` with control characters spelt out as escapes, so that they cannot act on a terminal."""
    if text.isprintable():
        return text
    return "".join(char if _is_harmless(char) else char.encode("unicode_escape").decode() for char in text)


def _is_harmless(char: str) -> bool:
    return char.isprintable() or char in JOINERS or unicodedata.category(char) == "Zs"


def term(name: str) -> str:
    """A name for use in a sentence, in quotes if it could be read as several names or as none."""
    text = printable(name)
    is_plain = text and text == text.strip() and ", " not in text and " or " not in text
    return text if is_plain else f'"{text}"'


def either(terms: Sequence[str]) -> str:
    """Alternatives, as in "C, N or O"."""
    if len(terms) <= 2 or any(" or " in each for each in terms):
        return " or ".join(terms)
    return f"{', '.join(terms[:-1])} or {terms[-1]}"


def exactly(number: float) -> str:
    """The shortest decimal that reads back as the same float."""
    return repr(float(number)).removesuffix(".0")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percentage(share: float) -> str:
    """Whole per cents, where 0% and 100% are kept for none and all."""
    text = f"{share:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(text, text) if 0 < share < 1 else text


def quoted(name: str) -> str:
    """A state's printable name for use in a sentence: bare if it is one word, else in quotes."""
    if name.isalnum() and name not in ("or", "and", "not", "no", "more", "than") and not name.isdigit():
        return name
    return f'"{name}"' if "'" in name else f"'{name}'"


def amount(low: int, high: float) -> str:
    """A whole number from `low` to `high`, which may be infinite."""
    if high == float("inf"):
        return f"at least {low:,}"
    if low == high:
        return f"exactly {low:,}" if low else "no"
    return f"{low:,} to {high:,.0f}" if low else f"at most {high:,.0f}"


def aligned(rows: Sequence[Sequence[str]], *, text_columns: int = 1) -> Iterator[str]:
    """A table's lines. Text is aligned left, and the figures after it right."""
    from rich.cells import cell_len

    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = (
            cell + gap if column < text_columns else gap + cell
            for column, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        )
        yield "  ".join(padded).rstrip()
