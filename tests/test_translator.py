"""The translator refuses what Python and Coq could read differently. No test here needs Coq."""

import runpy
from pathlib import Path

import pytest

from refpca.reference import spectrum

TRANSLATOR = runpy.run_path(str(Path(__file__).parent.parent / "proofs" / "coq" / "translate.py"))
translate, Refused = TRANSLATOR["translate"], TRANSLATOR["Refused"]


def translated(body, returns="int"):
    source = f"def f(a: int, b: int, i: Index, v: list[int]) -> {returns}:\n    {body}"
    return translate(source)["Checker.v"].split(":=", 1)[1].strip()


def test_the_whole_checker_is_translated():
    files = translate(Path(spectrum.__file__).read_text())
    functions = [name for name, own in vars(spectrum).items() if type(own) is type(translated)]
    for name in set(functions) - {"NamedTuple"}:
        assert f"Definition {name} " in files["Checker.v"]
    assert files["Records.v"].count("Record ") == 4


@pytest.mark.parametrize(
    ("body", "returns", "gallina"),
    [
        ("return a // b", "int", "(Z.div a' b')."),
        ("return i - 1", "int", "(Z.sub (Z.of_nat i') (Zpos xH))."),
        ("return v[i]", "int", "(nth Z0 v' i')."),
        ("return a > b", "bool", "(Z.ltb b' a')."),
        ("return i != len(v)", "bool", "(negb (eq_op i' (size v')))."),
    ],
)
def test_each_form_keeps_its_meaning(body, returns, gallina):
    assert translated(body, returns) == gallina


@pytest.mark.parametrize(
    "body",
    [
        "return a / b",
        "return a % b",
        "return a ** b",
        "return v[a]",
        "return v[-1]",
        "return v[i - 1]",
        "return len(v[1:])",
        "return sum(x * y for x, y in zip(v, v))",
        "return sum(k for k in range(a))",
        "return sum(k for k in range(1, i))",
        "return max(v[j] for k in range(i) for j in range(k))",
        "return 1 if a else 0",
        "return 1 if 0 < a < b else 0",
        "return 1 if v == v else 0",
        "return a or b",
        "return True",
        "return 0.5",
        "return f(a, b, i, v)",
        "return min(a, b)",
        "a = b\n    return a",
        "abs = a\n    return abs",
        "c, d = a, c\n    return d",
        "v[i] = a\n    return a",
        "a += 1\n    return a",
        "while a > 0:\n        return a\n    return b",
        "for x in v:\n        return x\n    return b",
        "assert a > 0\n    return a",
        "return a\n    return b",
        "if a > 0:\n        return a",
    ],
)
def test_anything_else_in_a_function_is_refused(body):
    with pytest.raises(Refused, match=r"line \d"):
        translated(body)


@pytest.mark.parametrize(
    "source",
    [
        "import math",
        "from cmath import sqrt as isqrt",
        "A = 1\nA = 2",
        "Z0 = 1",
        "def before(i: Index, j: Index) -> bool:\n    return i <= j",
        "def Claim_rank() -> int:\n    return 1",
        b"# coding: unicode_escape\ndef f() -> int:\n    # hidden\\n    return 2\n    return 1",
        "def f() -> int:\n    return 1\ndef f() -> int:\n    return 2",
        "@cache\ndef f() -> int:\n    return 1",
        "def f(a: int = 1) -> int:\n    return a",
        "def f(a: float) -> int:\n    return 1",
        "class A(NamedTuple):\n    x: int = 1",
    ],
)
def test_anything_else_in_the_module_is_refused(source):
    with pytest.raises(Refused):
        translate(source)
