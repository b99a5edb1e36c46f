"""Conformance cases: loading them, expanding recipes, and the request that an adapter gets."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property
from importlib.resources import files
from operator import mul
from typing import Any

from refpca.engine.bounds.rounded import decimal_context

FORMAT_VERSION = 1
FEATURES = ("scale", "whiten", "weights", "threshold", "rule", "invalid")
_OPTIONS = ("scale", "whiten", "weights", "threshold", "rule", "order")
_EXACT = decimal_context()


def exact_json(value: Any) -> str:
    """JSON in which a Decimal is a number with all of its digits."""
    if isinstance(value, Decimal):
        value = _EXACT.normalize(value)
        return format(value, "f" if -8 < value.adjusted() < 16 else "e")
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{json.dumps(k)}: {exact_json(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join([str(x) if type(x) is int else exact_json(x) for x in value]) + "]"
    return json.dumps(value)


def lehmer(seed: int) -> Iterator[int]:
    """Integers from -10 to 10. Every product is exact in binary64, so any language can do this."""
    while True:
        seed = 48271 * seed % 2147483647
        yield seed % 21 - 10


def expand(recipe: Mapping[str, Any]) -> list[list[Any]]:
    """The rows of a recipe, before any repetition."""
    draws, width = lehmer(recipe["seed"]), recipe["columns"]
    rows: list[list[Any]] = [[next(draws) for _ in range(width)] for _ in range(recipe["rows"])]
    if mixing := recipe.get("mixing"):
        rows = [[sum(map(mul, row, weights)) for weights in mixing] for row in rows]
    if offsets := recipe.get("offsets"):
        rows = [
            [
                x + b if isinstance(b, int) else _EXACT.add(x, b)
                for x, b in zip(row, offsets, strict=True)
            ]
            for row in rows
        ]
    return rows


@dataclass(frozen=True, repr=False, eq=False)
class Case:
    """One conformance vector. `record` is its JSON object, with Decimals for non-integers."""

    record: Mapping[str, Any]

    def __repr__(self) -> str:
        return self.id

    @property
    def id(self) -> str:
        return str(self.record["id"])

    @property
    def family(self) -> str:
        return self.id.partition("/")[0]

    @property
    def dtype(self) -> str:
        return str(self.record["dtype"])

    @property
    def k(self) -> int:
        """How many components to compute."""
        return int(self.record["k"])

    @property
    def result(self) -> str:
        """valid: answer it. invalid: refuse it. acceptable: refuse it or be right."""
        return str(self.record["result"])

    @property
    def options(self) -> dict[str, Any]:
        return {key: self.record[key] for key in _OPTIONS if key in self.record}

    @property
    def features(self) -> set[str]:
        return {*self.options, self.result} & set(FEATURES)

    @property
    def repeat(self) -> int:
        return int(self.record.get("recipe", {}).get("repeat", 1))

    @property
    def cells(self) -> int:
        return int(self.record["n"] * self.record["p"])

    @cached_property
    def block(self) -> list[list[Any]]:
        """The exact rows, which the table holds `repeat` times over."""
        return expand(self.record["recipe"]) if "recipe" in self.record else self.record["data"]

    @property
    def data(self) -> list[list[float]]:
        """The table. Converting to float, or to the case's dtype, changes no value."""
        return [list(map(float, row)) for row in self.block] * self.repeat

    def request(self) -> str:
        """One line of JSON, without the answers."""
        head = exact_json({"id": self.id, "dtype": self.dtype, "k": self.k, **self.options})
        rows = ",".join([exact_json(self.block)[1:-1]] * self.repeat)
        return f'{head[:-1]}, "data": [{rows}]}}'


def vector_files() -> dict[str, bytes]:
    """The shipped vectors, by file name."""
    folder = files("refpca.conformance") / "vectors"
    names = sorted(entry.name for entry in folder.iterdir() if entry.name.endswith(".json"))
    return {name: (folder / name).read_bytes() for name in names}


@cache
def all_cases() -> tuple[Case, ...]:
    families = (json.loads(text, parse_float=Decimal) for text in vector_files().values())
    return tuple(Case(record) for family in families for record in family["cases"])
