"""The decorators for inner loops."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F, **options: Any) -> F:
    """Compile with numba when first called, and keep the result on disk if any cache folder is writable."""
    try:
        return cast(F, njit(cache=True, **options)(function))
    except RuntimeError:
        return cast(F, njit(**options)(function))


def vectorised(function: F) -> F:
    """`compiled`, and free to reorder sums. The last digits may then differ between processors."""
    return compiled(function, fastmath={"reassoc", "contract", "nsz"}, error_model="numpy")
