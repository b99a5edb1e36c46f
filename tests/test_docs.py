"""The docs' examples run, and their tables and links are true."""

import ast
import doctest
import re
import shlex
import shutil
import sys
from functools import reduce
from pathlib import Path

import pytest
from refpca.proofs import THEOREMS

import refpca

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
READS_LISTS = "refpca.formulas", "refpca.data.table.whole_table"  # only when it is given some


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_resolve(page, cli, tmp_path, monkeypatch):
    text = page.read_text()
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    assert not doctest.testfile(str(page), module_relative=False).failed
    for block in re.findall(r"```sh\n(.*?)```", text, re.S):
        for command in re.findall(r"(?:^|/)refpca (.*)", block, re.M):
            assert cli(*shlex.split(command)).status == 0, command
    for target, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", text):
        assert (page.parent / target).exists(), target
        if anchor:
            assert f"# {anchor.replace('-', ' ')}" in (page.parent / target).read_text().lower()


def test_the_documented_adapter_passes(cli):
    (script,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/checking.md").read_text(), re.S)
    assert cli("check", "--", sys.executable, "-c", script).status == 0


def test_the_index_and_the_errata_match_the_code():
    rows = re.findall(
        r"^\| `([\w-]+)`( [*†])? \| .* \| (.*) \| .* \|$",
        (ROOT / "docs/formulas.md").read_text(),
        re.M,
    )
    errata = (ROOT / "docs/errata.md").read_text()
    assert len({name for name, _, _ in rows}) == len(rows) == 88
    assert [name for name, _, _ in rows if name not in THEOREMS] == ["distribution-free"]
    for name, mark, where in rows:
        functions = re.findall(r"`(.*?)`", where)
        assert functions or "a remark" in where
        assert all(reduce(getattr, path.split("."), refpca) for path in functions)
        status = THEOREMS[name].status if name in THEOREMS else "holds"
        assert mark == {"holds": "", "conditional": " *", "corrected": " †"}[status]
        assert (f"`{name}`" in errata) == bool(mark)


def test_the_quoted_theorem_is_the_proved_one():
    source = "".join((ROOT / "proofs/coq" / name).read_text() for name in ("Statement.v", "Main.v"))
    quoted = re.findall(r"```coq\n(.*?)```", (ROOT / "docs/coq.md").read_text(), re.S)
    assert len(quoted) == 2 and all(block in source for block in quoted)


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_go_one_way():
    table = (ROOT / "docs/architecture.md").read_text().partition("## ")[0]
    cells = re.findall(r"^\| (`.*?) \|", table, re.M)
    level = {
        name.replace("/", "."): k
        for k, cell in enumerate(cells)
        for name in re.findall(r"`([\w/]+?)(?:/|\.py)`", cell)
    }

    def level_of(name):
        parts = name.removeprefix("refpca.").split(".")
        return level.get(".".join(parts[:2]), level.get(parts[0], 0))

    for path in [*(ROOT / "refpca").rglob("*.py"), *(ROOT / "proofs").glob("*.py")]:
        own = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for name in imports_of(path) if own not in ("refpca.__init__", "refpca.__main__") else ():
            if name.startswith("refpca") and (own, name) != READS_LISTS:
                assert level_of(name) <= level_of(own), f"{own} imports {name}"


def test_trusted_code_imports_no_search():
    for folder, allowed in [
        ("engine/bounds", "engine.bounds engine.integers engine.tuning errors"),
        ("engine/integers", "engine.integers engine.tuning errors extras progress"),
        ("reference", "reference formulas"),
    ]:
        for name in (
            n for path in (ROOT / "refpca" / folder).rglob("*.py") for n in imports_of(path)
        ):
            if name.startswith("refpca"):
                assert name.removeprefix("refpca.").startswith(tuple(allowed.split())), name
            elif folder == "reference":
                assert name.partition(".")[0] in sys.stdlib_module_names


def test_the_line_counts_of_trusted_code_are_true():
    rows = re.findall(
        r"^\| (`.*?) \|.*\| ([0-9,]+) \|$", (ROOT / "docs/trust.md").read_text(), re.M
    )
    assert len(rows) > 5
    for names, stated in rows:
        paths = [ROOT / "refpca" / name for name in re.findall(r"`(.*?)`", names)]
        files = [
            file for path in paths for file in (path.glob("*.py") if path.is_dir() else [path])
        ]
        count = sum(len(file.read_text().splitlines()) for file in files)
        assert int(stated.replace(",", "")) == count, names
    assert (
        sum(len(f.read_text().splitlines()) for f in (ROOT / "refpca/reference").glob("*.py")) < 800
    )
