"""What `fit` and `transform` give for each row, streamed beside its label and its text columns."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from refpca.analysis.result import PCAResult
from refpca.data.files.tables import FileTable
from refpca.data.table import Table
from refpca.messages import numbered
from refpca.output.document import Block, Grid, Heading

ROW_OPTIONS = ("scores", "whiten", "diagnostics", "reconstruct", "residuals")


class _Quantity(NamedTuple):
    key: str
    heading: str
    columns: Sequence[str] | None
    """None for one number per row."""
    compute: Callable[[Table], Iterable[Any]]

    def rows(self, table: Table) -> Iterable[Sequence[str]]:
        found = self.compute(table)
        return zip(found) if self.columns is None else found


def add_row_options(parser: ArgumentParser) -> None:
    option = parser.add_argument_group("for each row").add_argument
    option("--scores", action="store_true", help="its scores")
    option("--whiten", action="store_true", help="its scores, of unit variance")
    option("--diagnostics", action="store_true", help="its cos2, T2 and Q; and the contributions")
    option("--reconstruct", action="store_true", help="the row as the kept components render it")
    option("--residuals", action="store_true", help="the row minus its reconstruction")


class RowOutput:
    """Each table or key takes its own pass over the files, so that no rows are held."""

    def __init__(self, arguments: Namespace, fit: PCAResult, data: FileTable) -> None:
        self.data, self.whiten, self.fit = data, arguments.whiten, fit
        self.has_contributions = arguments.diagnostics
        text, names = fit.text, numbered("PC", fit.n_components)
        self.quantities = wanted = list[_Quantity]()
        if arguments.scores or self.whiten:
            heading = "Whitened scores" if self.whiten else "Scores"
            scores = partial(text.transform, whiten=self.whiten)
            wanted.append(_Quantity("scores", heading, names, scores))
        if arguments.diagnostics:
            wanted.append(_Quantity("cos2", "Squared cosines", names, text.cos2))
            wanted.append(_Quantity("t2", "Hotelling's T2", None, text.t2))
            wanted.append(_Quantity("q", "Squared residual Q", None, text.q))
        if arguments.reconstruct:
            wanted.append(
                _Quantity("reconstruction", "Reconstruction", fit.variables, text.reconstruct)
            )
        if arguments.residuals:
            wanted.append(_Quantity("residuals", "Residuals", fit.variables, text.residuals))
        if wanted:  # any refusal comes before the first line of output
            first = next(data.parts()).table.take_rows([0])
            for quantity in wanted:
                quantity.compute(first)

    def grid(self, quantities: Sequence[_Quantity]) -> Grid:
        def rows() -> Iterator[tuple[str, ...]]:
            for part in self.data.parts():
                labels = zip(part.names, *part.carried, strict=True)
                found = (quantity.rows(part.table) for quantity in quantities)
                for pieces in zip(labels, *found, strict=True):
                    yield tuple(cell for piece in pieces for cell in piece)

        header = ["row", *self.data.carried]
        labels = len(header)
        for key, _, columns, _ in quantities:
            prefix = "" if key == "scores" or len(quantities) == 1 else f"{key} "
            header += [key] if columns is None else [prefix + name for name in columns]
        return Grid(header, rows(), labels)

    def blocks(self) -> Iterator[Block]:
        if self.has_contributions:
            yield from (Heading("Contributions"), self.fit.as_grid("contributions"))
        for quantity in self.quantities:
            yield from (Heading(quantity.heading), self.grid([quantity]))

    def _values(self, quantity: _Quantity) -> Iterator[Any]:
        return (value for part in self.data.parts() for value in quantity.compute(part.table))

    def fields(self) -> dict[str, Any]:
        data, fields = self.data, dict[str, Any]()
        if self.has_contributions:
            fields["contributions"] = self.fit.text.contributions
        for quantity in self.quantities:
            if quantity.key == "scores":
                fields["whitened"] = self.whiten
            fields[quantity.key] = self._values(quantity)
        if not self.quantities:
            return fields
        if data.moments.dropped or any(file.layout.labels is not None for file in data.files):
            fields["row_labels"] = (name for part in data.parts() for name in part.names)
        if data.carried:
            fields["text_columns"] = data.carried
            fields["text"] = (
                row for part in data.parts() for row in zip(*part.carried, strict=True)
            )
        return fields
