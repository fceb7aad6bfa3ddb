"""From the bytes of a text file to its text."""

from __future__ import annotations

import codecs
import re
import unicodedata

from graphchef.errors import GraphChefError

_MARKS = (  # UTF-32's little-endian mark begins with UTF-16's
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NEVER_IN_TEXT = re.compile(r"[\x01-\x08]")


def decode(name: str, content: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """The text, with \\n for every line ending, and a note if its encoding was a guess."""
    notes = []
    try:
        text = _decoded(name, content, encoding or _shown_encoding(content))
    except UnicodeError as error:
        if encoding or _shown_encoding(content) != "utf-8" or _has_utf8_letters(content):
            raise _undecodable(name, error) from None
        try:
            text = content.decode("cp1252")
        except UnicodeError:
            raise _undecodable(name, error) from None
        notes.append(f"{name} is not UTF-8, so it was read as Windows-1252; --encoding names another.")
    text = text.replace("\x00", "").rstrip("\x1a")  # padding, and the end-of-file mark of DOS
    if _NEVER_IN_TEXT.search(text, 0, 1 << 16):
        raise GraphChefError(f"{name} is not text. Save it as CSV or .xlsx, or name its --encoding.")
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.replace("\ufeff", "").replace("\u200b", ""))
    return re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text, notes


def _decoded(name: str, content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding)
    except LookupError:
        raise GraphChefError(
            f"There is no text encoding {encoding!r}. Give --encoding one such as utf-8, cp1252 or gbk."
        ) from None


def _shown_encoding(content: bytes) -> str:
    if marked := next((name for mark, name in _MARKS if content.startswith(mark)), None):
        return marked
    start = content[:4096]
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4 > 4 * min(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8"


def _has_utf8_letters(content: bytes) -> bool:
    """Whether the file is mostly UTF-8, which Windows-1252 would garble."""
    text = content.decode(errors="replace")
    broken = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", errors="ignore")) - broken >= broken


def _undecodable(name: str, error: UnicodeError) -> GraphChefError:
    where = ""
    if isinstance(error, UnicodeDecodeError):
        line = error.object.count(b"\n", 0, error.start) + 1
        where = f" {error.encoding} at line {line:,}"
    return GraphChefError(f"{name} is not valid{where}. Save it as UTF-8, or name its --encoding.")
