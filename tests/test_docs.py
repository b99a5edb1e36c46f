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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_resolve(page, cli, tmp_path, monkeypatch):
    text = page.read_text()
    assert not doctest.testfile(str(page), module_relative=False).failed
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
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
        r"^\| `([a-z-]+)`( [*†])? \| (.*) \|$", (ROOT / "docs/formulas.md").read_text(), re.M
    )
    errata = (ROOT / "docs/errata.md").read_text()
    assert len({name for name, _, _ in rows}) == len(rows) == 83
    assert [name for name, _, _ in rows if name not in THEOREMS] == ["distribution-free"]
    for name, mark, where in rows:
        functions = re.findall(r"`(.*?)`", where)
        assert functions or "a remark" in where
        assert all(reduce(getattr, path.split("."), refpca) for path in functions)
        status = THEOREMS[name].status if name in THEOREMS else "holds"
        assert mark == {"holds": "", "conditional": " *", "corrected": " †"}[status]
        assert (f"`{name}`" in errata) == bool(mark)


def test_imports_go_one_way():
    table = (ROOT / "docs/architecture.md").read_text().partition("## ")[0]
    cells = re.findall(r"^\| (`.*?) \|", table, re.M)
    level = {
        name: k for k, cell in enumerate(cells) for name in re.findall(r"`(\w+)(?:/|\.py)`", cell)
    }
    for path in [*(ROOT / "refpca").rglob("*.py"), *(ROOT / "proofs").glob("*.py")]:
        top, first, *_ = path.relative_to(ROOT).with_suffix("").parts
        if (own := first if top == "refpca" else top) in ("__init__", "__main__"):
            continue
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("refpca"):
                for part in node.module.split(".")[1:2] or [alias.name for alias in node.names]:
                    assert level.get(part, 0) <= level[own], f"{path} imports {part}"


def test_the_certificate_imports_no_solver():
    source = (ROOT / "refpca/spectrum/certify.py").read_text()
    assert set(re.findall(r"refpca\.spectrum\.(\w+)", source)) == {"matrices", "trial"}
