"""Sizes and offsets: whole numbers, names, and sums of them such as "p-k" or "k+1"."""

import re
from collections import Counter
from functools import lru_cache

Dim = str | int
"""As the size of a matrix it is at least 1. Equal sums have the same spelling."""

_TERM = re.compile(r"([+-]?)(?:([0-9]+)\*)?([^+*-]+)")


@lru_cache(maxsize=1024)
def terms_of(dim: Dim) -> tuple[tuple[str, int], ...]:
    """Each name with its factor. The constant has the name ""."""
    found = []
    for sign, factor, name in _TERM.findall(str(dim)):
        name, count = ("", int(name)) if name.isdigit() else (name, int(factor or 1))
        found.append((name, -count if sign == "-" else count))
    return tuple(found)


def names_in(dim: Dim) -> list[str]:
    return [name for name, _ in terms_of(dim) if name]


def is_negative(dim: Dim) -> bool:
    """Whether it is so for every value of its names, which are at least 1."""
    terms = terms_of(dim)
    return sum(count for _, count in terms) < 0 and all(count < 0 for name, count in terms if name)


def plus(first: Dim, second: Dim, factor: int = 1) -> Dim:
    """first + factor * second.

    >>> plus("p", "k+1", -1), plus("p-1", 1), plus("k", "k", -1)
    ('p-k-1', 'p', 0)
    """
    total = Counter(dict(terms_of(first)))
    for name, count in terms_of(second):
        total[name] += factor * count
    if not any(count for name, count in total.items() if name):
        return total[""]
    ordered = sorted(total.items(), key=lambda term: (not term[0], term[1] < 0, term[0]))
    words = (
        f"{count:+d}*{name}".removesuffix("*")
        if abs(count) > 1 or not name
        else "+-"[count < 0] + name
        for name, count in ordered
        if count
    )
    return "".join(words).removeprefix("+")
