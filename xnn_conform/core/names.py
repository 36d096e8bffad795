"""Errors for mistyped names."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches


def unknown_name(kind: str, name: object, known: Collection[str]) -> str:
    """Says that `name` is no known `kind`, and what was probably meant."""
    message = f"unknown {kind} {name!r}"
    if close := get_close_matches(str(name).lower(), known, n=1, cutoff=0.55):
        return f"{message}; did you mean {str(close[0])!r}?"
    if 0 < len(known) <= 16:
        return f"{message}; choose from {', '.join(known)}"
    return message


def check_names(kind: str, names: Iterable[str], known: Collection[str]) -> None:
    """Raises ValueError for the first name that is not known."""
    for name in names:
        if name not in known:
            raise ValueError(unknown_name(kind, name, known))
