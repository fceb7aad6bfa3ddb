"""Typed access to untrusted JSON, with errors that say where in the document the fault is."""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from graphchef.errors import GraphChefError
from graphchef.recipe.text import either, printable

REMEDY = "Correct it, or cook the recipe again."
LONGEST_INTEGER = 18  # characters

Word = TypeVar("Word", bound=str)


def fault(place: str, found: object, expected: str) -> GraphChefError:
    return GraphChefError(f"{place} is {shown(found)}, but should be {expected}. {REMEDY}")


def shown(value: object) -> str:
    """A value in JSON's spelling, short enough for a message."""
    if isinstance(value, dict):
        return "an object"
    if isinstance(value, list | tuple):
        is_flat = not any(isinstance(item, dict | list | tuple) for item in value)
        return (
            f"[{', '.join(map(shown, value))}]"
            if is_flat and len(value) <= 6
            else f"a list of {len(value):,}"
        )
    if isinstance(value, float) and math.isinf(value):
        return "infinite or too large"
    text = (
        json.dumps(value, ensure_ascii=False) if isinstance(value, str | bool | float | None) else str(value)
    )
    return printable(text if len(text) <= 60 else f"{text[:57]}...")


def repeated(names: Iterable[str]) -> str | None:
    return next((name for name, times in Counter(names).items() if times > 1), None)


class _Object(dict[str, Any]):
    """Remembers a repeated key, of which `json` would silently keep the last value."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.repeated = repeated(key for key, _ in pairs) if len(self) < len(pairs) else None


def _integer(digits: str) -> int | float:
    """As a float, an overlong integer fails where it stands; `int` would fail without saying where."""
    return int(digits) if len(digits) <= LONGEST_INTEGER else float(digits)


@dataclass(frozen=True)
class Field:
    """A value, and its place in the document, such as `layers[1].tree[0].yes`."""

    value: Any
    place: str = ""

    @classmethod
    def parse(cls, text: str) -> Field:
        return cls(json.loads(text, object_pairs_hook=_Object, parse_int=_integer))

    def wrong(self, expected: str) -> GraphChefError:
        return fault(self.place, self.value, expected)

    def __contains__(self, key: str) -> bool:
        return key in self._members()

    def __getitem__(self, key: str) -> Field:
        place = f"{self.place}.{key}" if self.place else key
        if key not in self:
            raise GraphChefError(f"{place} is missing. Add it, or cook the recipe again.")
        return Field(self.value[key], place)

    def only(self, *keys: str) -> None:
        """Refuse any other key: to ignore it might change a prediction."""
        for key in self._members():
            if key not in keys:
                raise GraphChefError(
                    f"{self.place} has the key {shown(key)}, but should have only {', '.join(keys)}. {REMEDY}"
                )

    def _members(self) -> _Object:
        if not isinstance(self.value, _Object):
            raise self.wrong("an object")
        if self.value.repeated is not None:
            place = self.place or "the top level"
            raise GraphChefError(f"{place} has the key {shown(self.value.repeated)} twice. Remove one.")
        return self.value

    def items(self) -> list[Field]:
        if not isinstance(self.value, list):
            raise self.wrong("a list")
        return [Field(item, f"{self.place}[{index}]") for index, item in enumerate(self.value)]

    def text(self) -> str:
        if not isinstance(self.value, str):
            raise self.wrong("a string")
        return self.value

    def text_or_null(self) -> str | None:
        if not isinstance(self.value, str | None):
            raise self.wrong("a string or null")
        return self.value

    def texts(self) -> tuple[str, ...]:
        return tuple(item.text() for item in self.items())

    def one_of(self, words: Sequence[Word]) -> Word:
        if self.value not in words:
            raise self.wrong(either([shown(word) for word in words]))
        return words[words.index(self.value)]

    def boolean(self) -> bool:
        if not isinstance(self.value, bool):
            raise self.wrong("true or false")
        return self.value

    def integer(self) -> int:
        if type(self.value) is not int:
            is_huge = isinstance(self.value, float) and abs(self.value) > 2**53
            raise self.wrong("a smaller integer" if is_huge else "an integer")
        return self.value

    def number(self) -> float:
        if type(self.value) not in (int, float):
            raise self.wrong("a number")
        return float(self.value)
