"""The forms that an option's value may take."""

import difflib
import numbers
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np

from ._errors import UsageError


def refusal(name: str, given: object, form: str) -> UsageError:
    error = UsageError(f"{name} takes {form}, not {given!r}")
    error.option = name if name.isidentifier() else None
    return error


def refuse_unknown(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(name, known, 1)
            hint = (
                f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(sorted(known))}."
            )
            raise UsageError(f"there is no option {name!r} here\n{hint}")


def is_list(given: object) -> bool:
    """Whether it has parts in an order, and is no text."""
    if isinstance(given, str | bytes):
        return False
    return isinstance(given, Sequence) or getattr(given, "ndim", 0) > 0


def parts_of(name: str, given: Any, how_many: int, form: str) -> list[Any]:
    if not is_list(given) or len(given) != how_many:
        raise refusal(name, given, form)
    return list(given)


def number(name: str, given: object, form: str = "a number") -> float:
    if isinstance(given, np.ndarray) and given.ndim == 0:
        given = given.item()
    if isinstance(given, bool) or not isinstance(given, numbers.Real):
        raise refusal(name, given, form)
    return float(given)


def count(name: str, given: Any, least: int = 1) -> int:
    form = f"a whole number from {least} up"
    if not number(name, given, form).is_integer() or not least <= int(given) < 2**64:
        raise refusal(name, given, form)
    return int(given)
