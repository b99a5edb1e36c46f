"""What the results of the general problems share."""

from collections.abc import Iterable, Iterator
from typing import Any, NoReturn

from refpca.analysis.base import Result
from refpca.analysis.general.pairs import IntervalPairs
from refpca.analysis.general.snapshot import Snapshot
from refpca.errors import InputError
from refpca.output.document import Block
from refpca.saving import Savable


def refuse(subject: str, remedy: str) -> NoReturn:
    raise InputError(
        f"{subject} needs a real rational matrix or table, with no uncertainty and no b; {remedy}"
    )


def refuse_certificate() -> NoReturn:
    raise InputError("only exact rational entries have a certificate; certify a rounding of these")


class GeneralResult(Result):
    """A withheld number is NaN, and still has its enclosure. A withheld count is None."""

    def _start(self, pairs: IntervalPairs, title: str, notices: Iterable[str]) -> None:
        Result.__init__(self, pairs, title, notices)

    def certificate(self, *arguments: Any, **options: Any) -> dict[str, Any]:
        refuse_certificate()

    def blocks(self) -> Iterator[Block]:
        view = self._in_form("shown")
        vars(view)["text"] = view
        return super(GeneralResult, view).blocks()

    def _saved_as(self) -> Savable:
        return Snapshot.of(self)
