"""What prints as tables and as JSON."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

from refpca.output.document import Block
from refpca.output.render import html_lines, text_lines
from refpca.output.serialise import json_lines

FORMAT_VERSION = 1


class Printable(ABC):
    """A result that prints as tables and as JSON. Results are equal if they print alike."""

    @abstractmethod
    def blocks(self) -> Iterator[Block]:
        """The result as a document."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The result as plain data, with each real number a string of its digits."""

    def to_json(self) -> str:
        return "\n".join(json_lines(self.to_dict()))

    def to_text(self) -> str:
        """Every table, however large."""
        return "\n".join(text_lines(self.blocks()))

    def _summary(self) -> Iterator[Block]:
        return self.blocks()

    def __repr__(self) -> str:
        return "\n".join(text_lines(self._summary()))

    def _repr_html_(self) -> str:
        return "\n".join(html_lines(self._summary()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Printable) and self.to_json() == other.to_json()

    def __hash__(self) -> int:
        return hash(self.to_json())
