"""Reading a recipe from a file or a run folder, and saying what is wrong where it holds none."""

from __future__ import annotations

import json
import os
import shlex
from pathlib import Path

from graphchef.errors import GraphChefError
from graphchef.recipe.fields import REMEDY, Field, shown
from graphchef.recipe.parsing import parse_recipe
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.text import printable
from graphchef.recipe.writing import FORMAT, RECIPE_FILE, VERSION

OPENING_BYTES = 4096
GIVE_A_RECIPE = f"Give a run folder, or a recipe file such as its {RECIPE_FILE}."
CUT_SHORT = "Copy it again, or cook the recipe again."


def read_recipe(path: str | os.PathLike[str]) -> Recipe:
    """The recipe in a file, or the one that a run folder delivers."""
    file = Path(path)
    try:
        if file.is_dir():
            file = _delivered(file)
        return from_json(_text_of(file))
    except OSError as error:
        raise GraphChefError(printable(f"Cannot read {file}: {error.strerror}. {GIVE_A_RECIPE}")) from error
    except GraphChefError as error:
        raise GraphChefError(printable(f"Cannot read {file}: {error}")) from None


def from_json(text: str) -> Recipe:
    """The recipe that `text` holds, checked in full."""
    document = _document(text.removeprefix("\ufeff"))
    if "format" not in document or document["format"].value != FORMAT:
        found = shown(document["format"].value) if "format" in document else "missing"
        raise GraphChefError(f'it is JSON, but its "format" is {found}, not "{FORMAT}". {GIVE_A_RECIPE}')
    version = document["version"].integer()
    if version > VERSION:
        raise GraphChefError(
            f"its format is version {version}, and this graphchef reads up to version {VERSION}. "
            "Upgrade graphchef."
        )
    if version < 1:
        raise document["version"].wrong("1 or more")
    return parse_recipe(document)


def _delivered(folder: Path) -> Path:
    if (folder / RECIPE_FILE).exists():
        return folder / RECIPE_FILE
    if (folder / "settings.json").exists():
        run = shlex.quote(str(folder))
        raise GraphChefError(
            f"the run is not finished, so it has no {RECIPE_FILE} yet. "
            f"`graphchef distill {run}` and then `graphchef prune {run}` finish it."
        )
    raise GraphChefError(f"the folder has no {RECIPE_FILE}. {GIVE_A_RECIPE}")


def _text_of(file: Path) -> str:
    with file.open("rb") as stream:
        opening = stream.read(OPENING_BYTES)
        encoding = json.detect_encoding(opening)
        _check_opening(opening.decode(encoding, "replace"))  # a dataset given by mistake may be gigabytes
        content = opening + stream.read()
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        if error.reason in ("unexpected end of data", "truncated data"):
            raise GraphChefError(f"it is truncated in the middle of a character. {CUT_SHORT}") from None
        raise GraphChefError(
            f"it is not Unicode text, from byte {error.start:,}. Save it as UTF-8."
        ) from None


def _check_opening(text: str) -> None:
    opening = text.lstrip()[:20]
    if opening and not opening.startswith("{"):
        is_binary = any(char == "\ufffd" or (char < " " and not char.isspace()) for char in opening)
        found = "it is a binary file" if is_binary else f"it begins with {shown(opening)}"
        raise GraphChefError(f"{found}, but a recipe is a JSON object. {GIVE_A_RECIPE}")


def _document(text: str) -> Field:
    if not text.strip():
        raise GraphChefError(f"it is empty. {CUT_SHORT}")
    _check_opening(text)
    try:
        return Field.parse(text)
    except RecursionError:
        raise GraphChefError(f"its JSON is nested far deeper than any recipe's. {GIVE_A_RECIPE}") from None
    except json.JSONDecodeError as error:
        if _is_truncated(error):
            raise GraphChefError(
                f"it is truncated: the JSON breaks off in line {error.lineno}. {CUT_SHORT}"
            ) from None
        where = f"line {error.lineno}, column {error.colno}"
        raise GraphChefError(
            f"it is not valid JSON at {where} ({error.msg.removesuffix(' at')}). {REMEDY}"
        ) from None


def _is_truncated(error: json.JSONDecodeError) -> bool:
    never_closes = "}" not in error.doc[error.pos :] and error.msg != "Extra data"
    return never_closes or error.msg.startswith("Unterminated string")
