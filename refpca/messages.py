"""Names and counts as they appear in errors and notices."""

from collections.abc import Sequence


def printable(text: str) -> str:
    """Spell out control characters, which could move a cursor or break a table."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def listing(names: Sequence[str], most: int = 8) -> str:
    """Names for a message, cut short if there are many."""
    shown = ", ".join(printable(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{i + 1}" for i in range(count)]
