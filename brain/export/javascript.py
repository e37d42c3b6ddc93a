"""JavaScript, as an ES module for a browser or Node."""

import re
from types import MappingProxyType

from brain.export.printer import Lines, Printer, spaced


class JavaScript(Printer):
    language = "javascript"
    reserved = """arguments await break case catch class const constructor continue debugger default
        delete do else enum eval export extends false finally for function if implements import in
        instanceof interface let new null package private protected public return static super
        switch this throw true try typeof undefined var void while with yield"""
    helper_name = r"^(?:function|const) (\w+)"

    indent = "  "
    local = "const {}"
    equal, unequal = "===", "!=="
    built_ins = MappingProxyType(
        {"nan": "NaN", "inf": "Infinity", "isnan": "Number.isNaN", "atan2": "Math.atan2"}
    )
    as_number = "Number({})"
    function = "({}) => {}"
    group = "[{}]"
    index_of = "{}.indexOf({})"
    contains = "{}.includes({})"
    unset_list = "Array({1}).fill({0})"
    action_name = "action.action"

    def file(self, act: Lines) -> Lines:
        start = ["this.seed = seed;"]
        for name, value, meaning in self.fields:
            start += [*self.comment(meaning), f"this.{name} = {value};"]
        methods = spaced(
            ["constructor(seed = 0) {", *self.indented(start), "}"],
            ["act(percept, legal = null, options = null) {", *self.indented(act), "}"],
        )
        lines = spaced(
            [f"const {name} = {value};" for name, value in self.constants],
            ["export class Clone {", *self.indented(methods), "}"],
            *self.helpers(),
        )
        # Only users' text has these, and in a page they would end or swallow the script.
        return [re.sub(r"<(?=[/!])", r"\\x3c", line) for line in lines]

    def legal(self, actions: str) -> Lines:
        return [f"legal = (legal ?? (options ? Object.keys(options) : {actions})).map(String);"]

    def action_variable(self) -> Lines:
        return ["let action;"]

    def number(self, value: float) -> str:
        return super().number(value).removesuffix(".0")

    def key(self, name: str) -> str:
        """Written plainly, `__proto__` would set the object's prototype."""
        return f"[{self.text(name)}]" if name == "__proto__" else self.text(name)
