"""What a user can say about how a file is to be read."""

from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class ReadOptions:
    """None means that the file is left to show it."""

    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    comment: str | None = None
    sheet: str | None = None
    """Which worksheet, array or member of an archive."""
    transpose: bool = False
    skip_lines: int = 0
    skip_footer: int = 0
    header_rows: int | None = None
    keep_totals: bool = False
    columns: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    supplementary: tuple[str, ...] = ()
    """Columns of numbers that are read but not analysed."""
    fitted: tuple[str, ...] = ()
    """A model's variables, which are used if the file has them all."""
    must_match: bool = False
    """Whether it is an error not to have them."""
    drop_constant: bool = False
    labels: str | None = None
    weights: str | None = None
    groups: str | None = None
    """A column of class names, read beside the numbers."""
    guess_groups: bool = False
    """Failing `groups`, take the first column of text."""
    dtype: str | None = None
    na: tuple[str, ...] = ()
    """More ways in which the file spells a missing value."""
    missing: str = "raise"
    """raise, drop, mean or iterate; or never, where the command has no way around a gap."""
    fills: tuple[Fraction, ...] | None = None
    """For mean: what stands in for a gap in each column, if not the file's own means. Empty
    for a model that has none."""
    is_series: bool = False
    is_weights: bool = False
    """Whether it goes beside a table, which settles its shape and so its reading."""
    diagonal: int | None = None
    """For a symmetric matrix: what its diagonal holds if the file leaves that out."""

    @property
    def is_observations(self) -> bool:
        """Whether its rows are observations, so that its columns may be identifiers."""
        return self.diagonal is None and not self.is_weights
