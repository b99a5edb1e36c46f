"""Translates `refpca/reference/spectrum.py` into Gallina, and refuses all but a small subset.

    python3 translate.py SOURCE    # writes Records.v and Checker.v

If a translated function returns a value in Python, it has the same value in Coq:

- `int` is Z. `//` rounds down in both, and `isqrt` is the same root.
- A position is an `Index`, which is a natural number. It comes only from `range`, `len`, a literal
  or a declaration. All arithmetic gives an `int`, so no list can be read from its end. The caller
  must keep to the declarations, and pass no negative `Index`.
- An exponent is an `Index` or an `abs`, so no power is a float.
- Comprehensions run over `range` alone. There is no `zip`, slice, mutation or recursion.

Where Python raises instead (a position past the end, a division by 0, the root of a negative
number, the `max` of nothing), Coq gives some value. Python then accepts nothing, so it is harmless.
"""

import ast
import re
import sys
from pathlib import Path
from typing import NoReturn

Type = str  # in Coq's spelling
Term = tuple[str, Type]
Scope = dict[str, Type]

INT, INDEX, BOOL = "Z", "nat", "bool"
_PREAMBLE = ("from math import isqrt", "from typing import NamedTuple", "Index = int")
_BUILT_IN = {
    "abs",
    "all",
    "any",
    "isqrt",
    "len",
    "max",
    "range",
    "sum",
    "int",
    "bool",
    "list",
    "NamedTuple",
}
# The names that the output takes from Coq and from Python.v. A local name gets a prime instead.
_EMITTED = re.compile(
    r"Z|Z0|Zpos|xH|nat|seq|nil|nth|size|foldl|true|false|negb|eq_op|leq|before|power|tabulate"
    r"|every|some|summed|greatest|how_many|make_.*"
)
_ARITHMETIC = {ast.Add: "Z.add", ast.Sub: "Z.sub", ast.Mult: "Z.mul", ast.FloorDiv: "Z.div"}
_FOLDS = {
    "all": ("every", BOOL, "true"),
    "any": ("some", BOOL, "false"),
    "sum": ("summed", INT, "Z0"),
    "max": ("greatest", INT, None),
}
# For each relation: the relation that Coq has, whether to swap the sides, and whether to negate.
_RELATIONS = {
    ast.Eq: ("eq", False, False),
    ast.NotEq: ("eq", False, True),
    ast.Lt: ("lt", False, False),
    ast.LtE: ("le", False, False),
    ast.Gt: ("lt", True, False),
    ast.GtE: ("le", True, False),
}
_TESTS = {
    INT: {"eq": "Z.eqb", "lt": "Z.ltb", "le": "Z.leb"},
    INDEX: {"eq": "eq_op", "lt": "before", "le": "leq"},
    BOOL: {"eq": "eq_op"},
}


class Refused(Exception):
    pass


def refuse(node: ast.AST, why: str = "is outside the subset") -> NoReturn:
    raise Refused(f"line {getattr(node, 'lineno', '?')}: {ast.unparse(node)[:60]!r} {why}")


def _list_of(item: Type) -> Type:
    return f"(seq {item})"


class Translator:
    def __init__(self) -> None:
        self.types: dict[str, Type] = {"int": INT, "Index": INDEX, "bool": BOOL}
        self.records: dict[str, Scope] = {}
        self.functions: dict[str, tuple[list[Type], Type]] = {}
        self.constants: set[str] = set()

    def check_new(self, name: str, node: ast.AST, scope: Scope | None = None) -> None:
        """No name has two meanings, so Python's rules of scope never come into it."""
        taken = (_BUILT_IN, self.types, self.functions, self.constants, scope or {})
        if any(name in names for names in taken) or not (name.isascii() and name[0].isalpha()):
            refuse(node, "reuses a name")
        # A field is spelled Record_field, so no other name may look like one.
        if scope is None and (_EMITTED.fullmatch(name) or re.match(r"[A-Z].*_", name)):
            refuse(node, "would hide a name in Coq")
        if isinstance(node, ast.ClassDef) and not name[0].isupper():
            refuse(node, "needs a capital")

    def type(self, node: ast.expr | None) -> Type:
        match node:
            case ast.Name(id=name) if name in self.types:
                return self.types[name]
            case ast.Subscript(value=ast.Name(id="list"), slice=item):
                return _list_of(self.type(item))
        refuse(node or ast.Pass(), "is no known type")

    def typed(self, node: ast.expr, wanted: Type, scope: Scope) -> str:
        if wanted == INT and isinstance(node, ast.Constant) and repr(node.value) in ("0", "1"):
            return "(Zpos xH)" if node.value else "Z0"
        text, found = self.term(node, scope)
        if (found, wanted) == (INDEX, INT):
            return f"(Z.of_nat {text})"
        return text if found == wanted else refuse(node, f"is a {found}, not a {wanted}")

    def value(self, node: ast.expr, scope: Scope) -> Term:
        """As `term`, but a literal is an `int`."""
        if isinstance(node, ast.Constant):
            return self.typed(node, INT, scope), INT
        return self.term(node, scope)

    def term(self, node: ast.expr, scope: Scope) -> Term:
        match node:
            case ast.Constant(value=int(value)) if type(value) is int and value < 1000:
                return str(value), INDEX
            case ast.Name(id=name) if name in scope:
                return f"{name}'", scope[name]
            case ast.Name(id=name) if name in self.constants:
                return name, INT
            case ast.Attribute(value=holder, attr=field):
                text, record = self.term(holder, scope)
                if field in self.records.get(record, {}):
                    return f"({record}_{field} {text})", self.records[record][field]
            case ast.Subscript(value=holder, slice=position):
                text, kind = self.term(holder, scope)
                if kind.startswith("(seq "):
                    item = kind.removeprefix("(seq ")[:-1]
                    default = {INT: "Z0", INDEX: "0", BOOL: "false"}.get(item, "nil")
                    return f"(nth {default} {text} {self.typed(position, INDEX, scope)})", item
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return f"(Z.opp {self.typed(operand, INT, scope)})", INT
            case ast.BinOp(
                left=base,
                op=ast.Pow(),
                right=ast.Call(func=ast.Name(id="abs"), args=[inner], keywords=[]),
            ):
                exponent = f"(Z.abs_nat {self.typed(inner, INT, scope)})"
                return f"(power {self.typed(base, INT, scope)} {exponent})", INT
            case ast.BinOp(left=base, op=ast.Pow(), right=right):
                return (
                    f"(power {self.typed(base, INT, scope)} {self.typed(right, INDEX, scope)})",
                    INT,
                )
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
                sides = " ".join(self.typed(side, INT, scope) for side in (left, right))
                return f"({_ARITHMETIC[type(op)]} {sides})", INT
            case ast.BoolOp(op=op, values=parts):
                *others, text = (self.typed(part, BOOL, scope) for part in parts)
                for other in reversed(others):
                    text = f"({other}\n  {'&&' if isinstance(op, ast.And) else '||'} {text})"
                return text, BOOL
            case ast.Compare(left=left, ops=[relation], comparators=[right]) if (
                type(relation) in _RELATIONS
            ):
                name, swapped, negated = _RELATIONS[type(relation)]
                kinds = {self.term(side, scope)[1] for side in (left, right)}
                kind = INT if INT in kinds else min(kinds)
                if test := _TESTS.get(kind, {}).get(name):
                    both = [self.typed(side, kind, scope) for side in (left, right)]
                    text = f"({test} {' '.join(both[::-1] if swapped else both)})"
                    return f"(negb {text})" if negated else text, BOOL
            case ast.IfExp(test=condition, body=yes, orelse=no):
                branches = " else ".join(self.typed(part, INT, scope) for part in (yes, no))
                return f"(if {self.typed(condition, BOOL, scope)} then {branches})", INT
            case ast.ListComp(elt=element, generators=[ast.comprehension(ifs=[]) as loop]):
                head, inner_scope = self.range(loop, scope)
                text, item = self.value(element, inner_scope)
                return f"(tabulate {head} {text}))", _list_of(item)
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                return self.call(node, name, arguments, scope)
        refuse(node)

    def range(self, loop: ast.comprehension, scope: Scope) -> tuple[str, Scope]:
        """The bound, and the opening of a function of the position."""
        match loop:
            case ast.comprehension(
                target=ast.Name(id=name),
                iter=ast.Call(func=ast.Name(id="range"), args=[bound], keywords=[]),
                is_async=0,
            ):
                self.check_new(name, loop.target, scope)
                return f"{self.typed(bound, INDEX, scope)} (fun {name}' =>", scope | {name: INDEX}
        refuse(loop.iter, "is not range(n)")

    def fold(
        self, name: str, element: ast.expr, loops: list[ast.comprehension], scope: Scope
    ) -> str:
        fold, kind, neutral = _FOLDS[name]
        if not loops:
            return self.typed(element, kind, scope)
        head, inner = self.range(loops[0], scope)
        body = self.fold(name, element, loops[1:], inner)
        # The max of nested ranges is the max of maxima only if no inner one is empty alone.
        if name == "max" and (loops[0].ifs or len({ast.dump(loop.iter) for loop in loops}) > 1):
            refuse(element, "is the max over uneven ranges")
        for condition in reversed(loops[0].ifs):
            body = f"(if {self.typed(condition, BOOL, inner)} then {body} else {neutral})"
        return f"({fold} {head} {body}))"

    def call(self, node: ast.expr, name: str, arguments: list[ast.expr], scope: Scope) -> Term:
        match name, arguments:
            case _, [ast.GeneratorExp(elt=element, generators=loops)] if name in _FOLDS:
                return self.fold(name, element, loops, scope), _FOLDS[name][1]
            case "len", [
                ast.ListComp(
                    elt=ast.Name(), generators=[ast.comprehension(ifs=[condition]) as loop]
                )
            ]:
                head, inner = self.range(loop, scope)
                return f"(how_many {head} {self.typed(condition, BOOL, inner)}))", INDEX
            case "len", [listed]:
                text, kind = self.term(listed, scope)
                if kind.startswith("(seq "):
                    return f"(size {text})", INDEX
            case "abs" | "isqrt", [number]:
                return (
                    f"({'Z.abs' if name == 'abs' else 'Z.sqrt'} {self.typed(number, INT, scope)})",
                    INT,
                )
            case _ if name in self.functions and len(arguments) == len(self.functions[name][0]):
                kinds, result = self.functions[name]
                given = (
                    self.typed(own, kind, scope) for own, kind in zip(arguments, kinds, strict=True)
                )
                return f"({'make_' * (name in self.records)}{name} {' '.join(given)})", result
        refuse(node)

    def bindings(self, statement: ast.stmt, scope: Scope) -> tuple[str, Scope]:
        """An assignment to new names, or a loop that carries one variable."""
        match statement:
            case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)) if len(
                targets
            ) == len(values):
                pairs = list(zip(targets, values, strict=True))
            case ast.Assign(targets=[target], value=value):
                pairs = [(target, value)]
            case ast.AnnAssign(
                target=target, annotation=ast.Name(id="int"), value=ast.expr() as value
            ):
                pairs = [(target, value)]
            case ast.For(
                target=ast.Name(id=item),
                iter=listed,
                orelse=[],
                body=[*steps, ast.Assign(targets=[ast.Name(id=state)], value=update)],
            ) if state in scope:
                self.check_new(item, statement, scope)
                items, inner, body = (
                    self.typed(listed, _list_of(INT), scope),
                    scope | {item: INT},
                    "",
                )
                for step in steps:
                    if isinstance(step, ast.For):
                        refuse(step, "is a nested loop")
                    text, inner = self.bindings(step, inner)
                    body += text
                body += self.typed(update, scope[state], inner)
                step_text = f"fun {state}' {item}' => {body}"
                return (
                    f"let {state}' := foldl ({step_text}) {state}' {items} in\n  ",
                    scope,
                )
            case _:
                refuse(statement)
        text, later = "", dict(scope)
        for target, value in pairs:
            if not isinstance(target, ast.Name):
                refuse(statement)
            self.check_new(target.id, statement, later)
            term, later[target.id] = self.value(value, scope)
            text += f"let {target.id}' := {term} in\n  "
        return text, later

    def block(self, statements: list[ast.stmt], result: Type, scope: Scope) -> str:
        match statements:
            case [ast.Expr(value=ast.Constant(value=str())), *rest] if rest:
                return self.block(rest, result, scope)
            case [ast.Return(value=ast.expr() as value)]:
                return self.typed(value, result, scope)
            case [ast.If(test=condition, body=body, orelse=[]), *rest] if rest:
                yes, no = (self.block(part, result, scope) for part in (body, rest))
                return f"if {self.typed(condition, BOOL, scope)} then {yes}\n  else {no}"
            case [first, *rest] if rest:
                text, later = self.bindings(first, scope)
                return text + self.block(rest, result, later)
        refuse(statements[0], "does not end in a return")

    def definition(self, node: ast.stmt) -> str:
        match node:
            case ast.Expr(value=ast.Constant(value=str())):
                return ""
            case _ if ast.unparse(node) in _PREAMBLE:
                return ""
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Subscript() as alias):
                self.check_new(name, node)
                self.types[name] = self.type(alias)
                return ""
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                self.check_new(name, node)
                text = self.typed(value, INT, {})
                self.constants.add(name)
                return f"Definition {name} : Z := {text}."
            case ast.ClassDef(
                name=name,
                bases=[ast.Name(id="NamedTuple")],
                keywords=[],
                decorator_list=[],
                body=body,
            ):
                self.check_new(name, node)
                fields: Scope = {}
                for field in body:
                    match field:
                        case ast.AnnAssign(
                            target=ast.Name(id=own), annotation=kind, value=None
                        ) if own not in fields:
                            fields[own] = self.type(kind)
                        case _:
                            refuse(field)
                self.records[name], self.types[name] = fields, name
                self.functions[name] = list(fields.values()), name
                listed = "; ".join(f"{name}_{own} : {kind}" for own, kind in fields.items())
                return f"Record {name} := make_{name} {{ {listed} }}."
            case ast.FunctionDef(
                name=name,
                decorator_list=[],
                body=body,
                returns=returns,
                args=ast.arguments(
                    posonlyargs=[],
                    args=parameters,
                    vararg=None,
                    kwonlyargs=[],
                    kwarg=None,
                    defaults=[],
                ),
            ):
                self.check_new(name, node)
                scope: Scope = {}
                for parameter in parameters:
                    self.check_new(parameter.arg, parameter, scope)
                    scope[parameter.arg] = self.type(parameter.annotation)
                text = self.block(body, result := self.type(returns), scope)
                self.functions[name] = list(scope.values()), result
                listed = " ".join(f"({own}' : {kind})" for own, kind in scope.items())
                return f"Definition {name} {listed} : {result} :=\n  {text}."
        refuse(node)


def translate(source: str | bytes) -> dict[str, str]:
    """The classes get a file of their own, so that the statement need not import the checker."""
    translator = Translator()
    head = (
        "(* Generated by translate.py. *)\nFrom Coq Require Import ZArith.\n"
        "From mathcomp Require Import all_ssreflect.\n"
    )
    files = {"Records.v": head, "Checker.v": head + "From Refpca Require Import Python Records.\n"}
    for node in ast.parse(source).body:
        if text := translator.definition(node):
            files["Records.v" if isinstance(node, ast.ClassDef) else "Checker.v"] += f"\n{text}\n"
    return files


if __name__ == "__main__":
    try:
        # As bytes, so that the file is decoded just as Python decodes it.
        for name, text in translate(Path(sys.argv[1]).read_bytes()).items():
            Path(name).write_text(text, encoding="utf-8")
    except Refused as reason:
        sys.exit(f"{sys.argv[1]}, {reason}")
