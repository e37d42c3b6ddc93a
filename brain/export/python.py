"""Python, with only the standard library."""

import keyword
import re
from collections.abc import Sequence
from types import MappingProxyType

from brain.export.printer import Branch, Lines, Printer, spaced

_MATH = ("atan2", "exp", "inf", "isnan", "nan", "sqrt", "tanh")
_BUILT_INS = """any dict enumerate float hasattr int isinstance len list map max min range self
    str struct sum tuple zip"""


class Python(Printer):
    language = "python"
    reserved = " ".join([*keyword.kwlist, *_MATH, _BUILT_INS])
    helper_name = r"^def (\w+)"

    remark, statement, member, local = "# {}", "{}", "self.{}", "{}"
    true, false, null = "True", "False", "None"
    both, either, negation = "and", "or", "not {}"
    built_ins = MappingProxyType({name: name for name in (*_MATH, "min", "max")})
    divisions = ("/", "%")
    as_number = "float({})"
    conditional = "{yes} if {test} else {no}"
    function = "lambda {}: {}"
    index_of = "{}.index({})"
    contains = "{1} in {0}"
    unset_list = "[{}] * {}"
    action_name = 'action["action"]'

    def file(self, act: Lines) -> Lines:
        helpers = self.helpers()
        words = {*self.used, *re.findall(r"\w+", "\n".join(spaced(*helpers)))}
        imported = ", ".join(name for name in _MATH if name in words)
        start = ["self.seed = seed"]
        for name, value, meaning in self.fields:
            start += [*self.comment(meaning), f"self.{name} = {value}"]
        methods = spaced(
            ["def __init__(self, seed=0):", *self.indented(start)],
            ["def act(self, percept, legal=None, options=None):", *self.indented(act)],
        )
        modules = ["import struct"] * ("struct" in words)
        return spaced(
            modules + [f"from math import {imported}"] * bool(imported),
            [f"{name} = {value}" for name, value in self.constants],
            ["class Clone:", *self.indented(methods)],
            *helpers,
        )

    def legal(self, actions: str) -> Lines:
        return [f"legal = [*map(str, (options or {actions}) if legal is None else legal)]"]

    def action_variable(self) -> Lines:
        return []

    def cased(self, words: Sequence[str]) -> str:
        return "_".join(words)

    def escape(self, letter: str) -> str:
        return letter.encode("unicode_escape").decode()

    def sensed(self, name: str) -> str:
        return super().sensed(name) if "." in name else f"percept[{self.text(name)}]"

    def param(self, key: str) -> str:
        return self.get.format('action["params"]', self.text(key))

    def set_param(self, key: str, value: str, may_be_null: bool = True) -> Lines:
        if may_be_null:
            return super().set_param(key, value)
        return self.assign(f'action["params"][{self.text(key)}]', value)

    def flatten(self, nested: bool) -> Lines:
        return super().flatten(nested) if nested else []

    def branches(self, branches: Sequence[Branch]) -> Lines:
        lines = []
        for at, (test, body) in enumerate(branches):
            opening = "else" if test is None else f"{'elif' if at else 'if'} {test}"
            lines += [f"{opening}:", *self.indented(body)]
        return lines
