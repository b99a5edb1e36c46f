"""Decides what each column of a file is for: a variable, a label, a weight, or nothing."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, takewhile

from refpca.data.cells import is_missing
from refpca.data.files.decimal_marks import Spelling, code_pattern, is_usual_number, split_unit
from refpca.data.files.headers import Survey, holds_numbers
from refpca.data.files.identifiers import (
    are_durations,
    are_whole,
    hides_numbers,
    is_named_identifier,
    placing_names,
    what_else,
)
from refpca.data.files.options import ReadOptions
from refpca.data.files.records import Contents, Record
from refpca.errors import InputError
from refpca.messages import listing, printable
from refpca.progress import track

_COLUMNS_THAT_VOTE = 200  # on the decimal mark
_NO_NAME = re.compile(r"|Unnamed: [0-9]+|\.\.\.[0-9]+")  # as pandas and readr fill an empty one in


@dataclass(frozen=True)
class Layout:
    """Columns are given by their positions in the file, from 0."""

    first_line: int
    """Of the data."""
    names: list[str]
    has_header: bool
    skipped: list[int]
    """Lines above the data that are neither header nor comment."""
    numeric: list[int]
    """Every column of numbers, whether used or not."""
    used: list[int]
    labels: int | None
    weights: int | None
    groups: int | None
    set_aside: dict[str, list[int]]
    """By the reason: text, identifiers, categories, notes, empty or constant."""
    units: dict[int, str]
    """The percent or currency sign of the columns that have one."""
    spelling: Spelling
    supplementary: list[int]
    carried: list[int]
    """The columns that describe the rows, and so go with their scores."""

    @property
    def naming(self) -> int | None:
        """The column that would say if a row were a total."""
        return min(self.set_aside["text"], default=None) if self.labels is None else self.labels

    def without_constant(self, constant: Sequence[int]) -> "Layout":
        dropped = set(constant)
        used = [j for j in self.used if j not in dropped]
        if not used:
            raise InputError("every column is constant; leave out --drop-constant")
        return replace(self, used=used, set_aside={**self.set_aside, "constant": list(constant)})


def find_column(wanted: str, names: Sequence[str], option: str) -> int:
    """A column by its name, or else by its number from 1."""
    if names.count(wanted) > 1:
        raise InputError(f"{option}: several columns are named {wanted!r}; give a number instead")
    if wanted in names:
        return names.index(wanted)
    if re.fullmatch(r"[0-9]{1,9}", wanted) and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    raise InputError(f"{option}: there is no column {wanted!r}; choose from {listing(names, 20)}")


def find_columns(wanted: Sequence[str], names: Sequence[str], option: str) -> list[int]:
    """Columns by name or number, or runs of them written FIRST:LAST or 2-5."""
    found: list[int] = []
    for item in wanted:
        if item in names:
            first = last = find_column(item, names, option)
        elif (run := re.fullmatch(r"([0-9]{1,9})-([0-9]{1,9})", item)) and (
            0 < int(run[1]) <= int(run[2]) <= len(names)
        ):
            first, last = int(run[1]) - 1, int(run[2]) - 1
        else:
            run = run or re.fullmatch(r"(.+?):(.+)", item)
            ends = run.groups() if run else (item, item)
            first, last = (find_column(end, names, option) for end in ends)
        if first > last:
            raise InputError(f"{option}: {item} runs backwards; put the earlier column first")
        found += range(first, last + 1)
    return found


def as_option(columns: Sequence[int], names: Sequence[str]) -> str:
    """These columns as --columns and --exclude take them, ready for a shell."""
    items = []
    for _, members in groupby(enumerate(columns), key=lambda pair: pair[1] - pair[0]):
        first, *rest = (j for _, j in members)
        name = names[first]
        if not rest and names.count(name) == 1 and re.fullmatch(r"\w[\w .]*", name):
            items.append(name)
        else:
            items.append(f"{first + 1}-{(rest or [first])[-1] + 1}")
    return shlex.quote(",".join(items))


def _without_codes(sample: list[Record], codes: tuple[str, ...]) -> list[Record]:
    is_code = code_pattern(codes).fullmatch
    return [(line, ["NA" if is_code(cell) else cell for cell in cells]) for line, cells in sample]


class _Columns:
    """The columns of a sample of the data."""

    def __init__(self, given: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self.names = [name or f"x{j + 1}" for j, name in enumerate(given)]
        self.present = [
            [cell.strip() for row in rows if not is_missing(cell := row[j])]
            for j in track(range(len(given)), "examining columns")
        ]
        self.filled = [j for j, cells in enumerate(self.present) if cells]
        self.empty = [j for j, cells in enumerate(self.present) if not cells]
        self.numeric = [j for j in self.filled if holds_numbers(self.present[j])]

    def find(self, wanted: str | None, option: str) -> int | None:
        return None if wanted is None else find_column(wanted, self.names, option)

    def of_model(self, fitted: tuple[str, ...], must_match: bool) -> tuple[str, ...]:
        """A model's variables as --columns takes them, or nothing if some are not here."""
        absent = sorted(set(fitted) - set(self.names), key=fitted.index)
        if absent and must_match:
            raise InputError(
                f"the model needs the columns {listing(absent)}; add them, or say with --columns "
                f"which of {listing(self.names)} stand for its {len(fitted)}, in its order"
            )
        if list(fitted) == [self.names[j] for j in self.numeric]:
            return tuple(f"{j + 1}-{j + 1}" for j in self.numeric)  # a name may occur twice
        return () if absent else fitted

    def describe(self, columns: Sequence[int]) -> str:
        j, more = columns[0], [self.names[j] for j in columns[1:]]
        described = f"column {printable(self.names[j])} ({listing(self.present[j][:3])}, ...)"
        return f"{described}, like {listing(more, 6)}," if more else described

    def check_measurements(self, used: Sequence[int]) -> None:
        placing = placing_names(self.names)
        found = {
            j: meaning
            for j in track(used, "examining columns")
            if (meaning := what_else(self.names[j], self.present[j], placing, len(used)))
        }
        if not found:
            return
        doubtful = list(found)
        others = f"give --exclude {as_option(doubtful, self.names)} to leave it out, or "
        raise InputError(
            f"{self.describe(doubtful)} may hold {found[doubtful[0]]}; "
            f"{others * (len(doubtful) < len(used))}"
            f"analyse it with --columns {as_option(used, self.names)}"
        )

    def check_text(self, text: Sequence[int]) -> None:
        if hiding := [j for j in text if hides_numbers(self.present[j], j == self.filled[0])]:
            raise InputError(
                f"{self.describe(hiding)} holds numbers with something attached; remove that "
                "(lists in brackets are read from a .json or .jsonl file), or leave the column "
                f"out with --exclude {as_option(hiding, self.names)}"
            )
        later = [j for j in text if j != self.filled[0]]
        if timed := [j for j in later if are_durations(self.names[j], self.present[j])]:
            raise InputError(
                f"{self.describe(timed)} holds durations; write them as numbers in one unit, or "
                f"leave the column out with --exclude {as_option(timed, self.names)}"
            )

    def index_levels(self, given: Sequence[str]) -> list[int]:
        """The columns without a name that stand before the named variables, as an index does."""
        unnamed = {j for j in self.filled if _NO_NAME.fullmatch(given[j])}
        first = min(set(self.numeric) - unnamed, default=0)
        leading = list(takewhile(unnamed.__contains__, self.filled))
        # After a named column, one with fractions is rather a variable that lacks its name.
        return [j for j in unnamed if j < first and (j in leading or are_whole(self.present[j]))]

    def side_notes(self, given: Sequence[str], height: int) -> list[int]:
        """Unnamed and mostly empty columns, which an empty one parts from the table."""
        last_named = max((j for j in self.filled if given[j]), default=len(given))
        gap = min((j for j in self.empty if j > last_named), default=len(given))
        return [j for j in self.filled if j > gap and 2 * len(self.present[j]) <= height]

    def units(self, columns: Sequence[int]) -> dict[int, str]:
        unusual = (j for j in columns if not all(map(is_usual_number, self.present[j])))
        found = {j: Counter(split_unit(cell)[1] for cell in self.present[j]) for j in unusual}
        signs = {
            j: [sign for sign, _ in counts.most_common() if sign] for j, counts in found.items()
        }
        return {j: own[0] for j, own in signs.items() if own}


def find_layout(
    sample: list[Record],
    late: Sequence[Record],
    options: ReadOptions,
    contents: Contents,
    delimiter: str | None,
) -> Layout:
    """`late` has more rows, for the columns that hold nothing in the sample."""
    as_written = dict(sample)
    if options.na:
        sample, late = _without_codes(sample, options.na), _without_codes(list(late), options.na)
    header_rows = contents.header_rows if options.header_rows is None else options.header_rows
    survey = Survey(sample, options, header_rows)
    data, header = survey.records[survey.start :], survey.header
    if not data:
        raise InputError("there is a header but no data; add rows")
    if header and header not in survey.comments and header in sample:
        header = header[0], as_written[header[0]]  # a column may be named like a code
    rows = [cells for _, cells in data if len(cells) == survey.width]
    given = survey.names(header, rows)
    columns = _Columns(given, rows + [cells for _, cells in late if len(cells) == survey.width])
    names, filled = columns.names, columns.filled

    labels = columns.find(options.labels, "--labels")
    index = [j for j, name in enumerate(names) if name in contents.index]
    weights = columns.find(options.weights, "--weights")
    groups = named_groups = columns.find(options.groups, "the class column")
    excluded = set(find_columns(options.exclude, names, "--exclude"))
    supplementary = find_columns(options.supplementary, names, "--supplementary")
    excluded.update(supplementary)
    if (fitted := columns.of_model(options.fitted, options.must_match)) and header:
        options = replace(options, columns=fitted)
    if labels is None and len(filled) > 1:
        if _NO_NAME.fullmatch(given[filled[0]]) if header else contents.has_row_names:
            labels = filled[0]
    notes = columns.side_notes(given, len(rows))
    text = sorted(set(filled) - set(columns.numeric) - {weights, *notes})
    used = [j for j in columns.numeric if j not in (labels, weights, groups)]
    identifiers: list[int] = []
    categories = [j for j in used if names[j] in contents.categories and j not in index]
    if options.columns:
        used = find_columns(options.columns, names, "--columns")
    elif not contents.is_array:
        columns.check_text([j for j in text if j not in (*excluded, labels, groups)])
        if options.is_observations:
            identifiers = [j for j in used if is_named_identifier(names[j], columns.present[j])]
            identifiers += columns.index_levels(given)
        identifiers = sorted({*identifiers, *index} - {*text})
    if labels is None and index:
        labels = index[0]
    if labels is None and filled and filled[0] in (*text, *identifiers):
        labels = filled[0]
    text = [j for j in text if j != labels]
    if groups is None and options.guess_groups:
        groups = min([*text, *categories], default=labels)
    left_out = excluded.union(identifiers, *([] if options.columns else [categories, notes]))
    used = [j for j in used if j not in left_out]
    if len(set(used)) < len(used):
        raise InputError("--columns names a column twice; name each once")
    if not used:
        raise InputError("no column of numbers is left to use; name some with --columns")
    if options.is_observations and not (options.columns or contents.is_array):
        columns.check_measurements(used)

    wanted = [*used, *supplementary, *([] if weights is None else [weights])]
    if options.decimal:
        spelling = Spelling(options.decimal, certain=True)
    else:
        voters = (row[j] for row in rows for j in wanted[:_COLUMNS_THAT_VOTE])
        spelling = Spelling.infer(voters, delimiter)
    reasons = {
        "text": text,
        "identifiers": identifiers,
        "categories": categories,
        "notes": notes,
        "empty": columns.empty,
    }
    spoken_for = {*excluded, labels, named_groups, weights}
    return Layout(
        first_line=data[0][0],
        names=names,
        has_header=header is not None,
        skipped=survey.skipped,
        numeric=columns.numeric,
        used=used,
        labels=labels,
        weights=weights,
        groups=groups,
        set_aside={
            reason: [j for j in own if j not in spoken_for and not options.columns]
            for reason, own in reasons.items()
        },
        units=columns.units(wanted),
        spelling=spelling,
        supplementary=supplementary,
        carried=sorted({*text, *identifiers, *categories} - {*used, *excluded, labels, weights}),
    )
