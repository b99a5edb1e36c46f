"""What a user can say about how a file is to be read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """None means that the file is left to show it."""

    encoding: str = "utf-8"
    delimiter: str | None = None
    decimal: str | None = None
    comment: str | None = None
    sheet: str | None = None
    transpose: bool = False
    skip_lines: int = 0
    skip_footer: int = 0
    header_rows: int | None = None
    keep_totals: bool = False
    columns: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    labels: str | None = None
    weights: str | None = None
    groups: str | None = None
    """A column of class names, read beside the numbers."""
    guess_groups: bool = False
    """Failing `groups`, take the first column of text."""
    dtype: str | None = None
    missing: str = "raise"
    """raise, drop or iterate; or never, where the command has no way around a gap."""
    is_series: bool = False
