"""The ways in which refpca declines to answer."""


class RefpcaError(Exception):
    """Base of every error that refpca raises on purpose."""


class InputError(RefpcaError, ValueError):
    """The input has no answer. The message names the place and the remedy."""


class CellError(InputError):
    """One cell is at fault. A file reader restates `row` and `column` as a line and a name."""

    def __init__(self, problem: str, row: int, column: int = 0) -> None:
        super().__init__(problem, row, column)
        self.problem, self.row, self.column = problem, row, column

    def __str__(self) -> str:
        return f"row {self.row}, column {self.column} (counting from 0): {self.problem}"


class Undecided(RefpcaError):
    """A question stayed open at the precision cap. The message names the question."""
