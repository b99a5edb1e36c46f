"""Conformance cases: loading them, expanding recipes, and the request that an adapter gets."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property
from importlib.resources import files
from operator import mul
from typing import Any

from refpca.checking.grading.arithmetic import Arithmetic
from refpca.checking.grading.decompositions import MatrixProblem
from refpca.checking.grading.truth import Problem
from refpca.data.cells import as_stored
from refpca.data.table import whole_table
from refpca.engine.bounds.rounded import decimal_context

FORMAT_VERSION = 1
FEATURES = ("scale", "whiten", "weights", "threshold", "rule", "invalid", "new-rows", "sparse")
_OPTIONS = (
    *("problem", "precision", "scale", "whiten", "weights", "threshold", "rule"),
    *("order", "sparse", "new_rows"),
)
_EXACT = decimal_context()


def stored(value: Any, dtype: str = "float64") -> Any:
    """The nearest number of the float type, with all of its decimal digits.

    One that a double cannot hold is a string, which a JSON parser does not round.
    """
    nearest = as_stored(Fraction(value), dtype)
    top, bottom = nearest.as_integer_ratio()
    if bottom == 1 and abs(top) < 2**53:
        return top
    places = bottom.bit_length() - 1
    number = _EXACT.scaleb(Decimal(top * 5**places), -places)
    return number if dtype != "longdouble" or float(number) == nearest else exact_json(number)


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
    def problem(self) -> str:
        """pca, eigh or svd."""
        return str(self.record.get("problem", "pca"))

    @property
    def arithmetic(self) -> Arithmetic:
        return Arithmetic.of(self.dtype, self.record.get("precision"))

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
        """Those that an adapter must have. Storing the table sparse is only a hint."""
        keys = {key.replace("_", "-") for key in self.options if key != "sparse"}
        return {*keys, self.result} & set(FEATURES)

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
    def data(self) -> list[list[Any]]:
        """The table, as floats. Converting to the case's dtype changes no value.

        A long double that a double cannot hold is a string.
        """
        kept = str if self.dtype == "longdouble" else ()
        rows = [[x if isinstance(x, kept) else float(x) for x in row] for row in self.block]
        return rows * self.repeat

    def changed(self, **parts: Any) -> "Case":
        """A copy with these keys, or without those that are None."""
        record = {**self.record, **parts}
        return Case({k: v for k, v in record.items() if v is not None or k not in parts})

    def posed(self) -> Problem | MatrixProblem:
        """What is asked, for the grader."""
        table, options = whole_table(self.block), self.options
        if self.problem != "pca":
            return MatrixProblem(self.problem, table, self.arithmetic, self.k)
        threshold, weights = options.get("threshold"), options.get("weights")
        return Problem.of(
            table,
            arithmetic=self.arithmetic,
            k=self.k,
            scale=options.get("scale", False),
            whiten=options.get("whiten", False),
            weights=None if weights is None else whole_table([[w] for w in weights]),
            keep=f"{threshold}e2%" if threshold else options.get("rule"),
            repeat=self.repeat,
            new_rows=whole_table(options["new_rows"]) if "new_rows" in options else None,
        )

    def request(self) -> str:
        """One line of JSON, without the answers."""
        head = exact_json({"id": self.id, "dtype": self.dtype, "k": self.k, **self.options})
        rows = ",".join([exact_json(self.block)[1:-1]] * self.repeat)
        return f'{head[:-1]}, "data": [{rows}]}}'


def vector_files() -> dict[str, bytes]:
    """The shipped vectors, by file name."""
    folder = files("refpca.conformance") / "vectors"
    return {
        prefix + entry.name: entry.read_bytes()
        for prefix, own in (("", folder), ("more/", folder / "more"))
        for entry in sorted(own.iterdir(), key=lambda entry: entry.name)
        if entry.name.endswith(".json")
    }


@cache
def all_cases() -> tuple[Case, ...]:
    families = (json.loads(text, parse_float=Decimal) for text in vector_files().values())
    return tuple(Case(record) for family in families for record in family["cases"])
