"""What the languages share: names, literals, blocks, and the helpers that a clone calls."""

import json
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import chain, count
from math import isinf, isnan
from typing import ClassVar

from brain.core.action import Param

type Lines = list[str]
type Branch = tuple[str | None, Lines]
"""A test, or None for `else`, and what is done then."""

_WIDTH = 100
_LONGEST_NAME = 40
_COMMA = ",\0"  # a line may break here. No user's text has this, since literals escape it
_OWN_NAMES = "act action item kind legal odds offered options percept row seed step"


class Printer(ABC):
    """Writes one file. The class attributes are formats for `str.format`."""

    language: ClassVar[str]
    reserved: ClassVar[str]
    """Keywords, and the built-in names that the helpers need."""
    helper_name: ClassVar[str]
    """A pattern that finds the name in a helper's definition."""

    indent = "    "
    remark = "// {}"
    statement = "{};"
    member = "this.{}"
    local: ClassVar[str]
    true, false, null = "true", "false", "null"
    both, either, negation = "&&", "||", "!{}"
    equal, unequal = "==", "!="
    built_ins: ClassVar[Mapping[str, str]]
    """The functions and constants for which the language needs no helper."""
    divisions: ClassVar[tuple[str, ...]] = ("/",)
    """The operators that do as a program's do, unless they divide by zero."""
    as_number: ClassVar[str]
    conditional = "{test} ? {yes} : {no}"
    function = "{} => {}"
    numbers = texts = odds = rows = "[{}]"
    group = "({})"
    mapping, entry = "{{{}}}", "{}: {}"
    get = "{}.get({})"
    index_of: ClassVar[str]
    contains: ClassVar[str]
    unset_list: ClassVar[str]
    action_name: ClassVar[str]
    as_action = "{}"

    def __init__(self) -> None:
        text = (files(__package__) / "helpers" / f"{self.language}.txt").read_text("utf-8")
        blocks = text.strip().split("\n\n")
        self._helpers = {re.findall(self.helper_name, each, re.M)[0]: each for each in blocks}
        self._taken = {*self.reserved.split(), *_OWN_NAMES.split(), *self._helpers}
        self.used: set[str] = set()
        self.constants: list[tuple[str, str]] = []
        self.fields: list[tuple[str, str, str]] = []
        """The name, the first value and the meaning of each."""

    @abstractmethod
    def file(self, act: Lines) -> Lines:
        """All but the first line, round the body of `act`."""

    @abstractmethod
    def legal(self, actions: str) -> Lines:
        """Makes `legal` a list of names, whatever was given."""

    @abstractmethod
    def action_variable(self) -> Lines:
        """Declares `action`, for branches to set."""

    # Names

    def cased(self, words: Sequence[str]) -> str:
        return words[0] + "".join(word.capitalize() for word in words[1:])

    def name(self, text: str, *, constant: bool = False) -> str:
        """A new identifier, as near to the user's words as every compiler allows."""
        plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).lower()
        words = re.findall(r"[a-z0-9]+", spaced[:_LONGEST_NAME])
        if not words or words[0][0].isdigit():
            words.insert(0, "value")
        tries = chain([words], ([*words, str(number)] for number in count(2)))
        names = ("_".join(each).upper() if constant else self.cased(each) for each in tries)
        name = next(each for each in names if each not in self._taken)
        self._taken.add(name)
        return name

    def constant(self, text: str, value: str) -> str:
        self.constants.append((name := self.name(text, constant=True), value))
        return name

    def known(self, name: str) -> str:
        """A built-in or a helper, by its name in Python."""
        spelt = self.built_ins.get(name) or self.helper_spelling(name)
        self.used.add(spelt)
        return spelt

    def helper_spelling(self, name: str) -> str:
        return self.cased(name.split("_"))

    def helpers(self) -> list[Lines]:
        """Those that were called, and those that they call."""
        needed, found = set[str](), self.used & self._helpers.keys()
        while found:
            needed |= found
            called = re.findall(r"(?<![.\w])(\w+)\(", "".join(self._helpers[x] for x in found))
            found = (self._helpers.keys() & called) - needed
        return [text.splitlines() for name, text in self._helpers.items() if name in needed]

    # Expressions

    def number(self, value: float) -> str:
        if isnan(value):
            return self.known("nan")
        return "-" * (value < 0) + self.known("inf") if isinf(value) else repr(float(value))

    def brief(self, value: float) -> str:
        """For where it does not matter that a whole number is read as an integer."""
        return self.number(value).removesuffix(".0")

    def text(self, value: str) -> str:
        return self._printable(json.dumps(value, ensure_ascii=False))

    def escape(self, letter: str) -> str:
        return json.dumps(letter)[1:-1]

    def _printable(self, text: str) -> str:
        return "".join(each if each.isprintable() else self.escape(each) for each in text)

    def literal(self, value: Param | None) -> str:
        if value is None:
            return self.null
        if isinstance(value, bool):
            return self.true if value else self.false
        return self.text(value) if isinstance(value, str) else self.number(value)

    def listed(self, form: str, parts: Iterable[str]) -> str:
        return form.format(_COMMA.join(parts))

    def table(self, rows: Iterable[Iterable[float]]) -> str:
        cells = (self.listed(self.numbers, map(self.brief, row)) for row in rows)
        return self.listed(self.rows, cells)

    def map_of(self, values: Mapping[str, str]) -> str:
        entries = (self.entry.format(self.key(key), value) for key, value in values.items())
        return self.listed(self.mapping, entries)

    def key(self, name: str) -> str:
        return self.text(name)

    def call(self, name: str, *arguments: str) -> str:
        return self.known(name) + self.listed("({})", arguments)

    def sensed(self, name: str) -> str:
        """A feature that the percept must have."""
        return self.call("sense", "percept", self.text(name))

    def param(self, key: str) -> str:
        return self.call("param", "action", self.text(key))

    def flatten(self, nested: bool) -> Lines:
        """Makes `percept` a map by dotted names."""
        return self.assign("percept", self.call("flatten", "percept"))

    # Statements

    def comment(self, text: str) -> Lines:
        return [self.remark.format(self._printable(text))] if text else []

    def do(self, code: str) -> Lines:
        return [self.statement.format(code)]

    def assign(self, name: str, value: str) -> Lines:
        return self.do(f"{name} = {value}")

    def set_param(self, key: str, value: str, may_be_null: bool = True) -> Lines:
        return self.do(self.call("set_param", "action", self.text(key), value))

    def declare(self, name: str, value: str) -> Lines:
        return self.assign(self.local.format(name), value)

    def indented(self, lines: Iterable[str]) -> Lines:
        return [line and self.indent + line for line in lines]

    def branches(self, branches: Sequence[Branch]) -> Lines:
        openings = ["else" if test is None else f"else if ({test})" for test, _ in branches]
        openings[0] = openings[0].removeprefix("else ")
        blocks = [(opening, body) for opening, (_, body) in zip(openings, branches, strict=True)]
        short = [" ".join([opening, *body]) for opening, body in blocks]
        plain = all(len(body) == 1 and not body[0].startswith("if ") for _, body in blocks)
        if plain and max(map(len, short)) < _WIDTH - 8:
            return short
        lines: Lines = []
        for opening, body in blocks:
            lines += [f"{'} ' * bool(lines)}{opening} {{", *self.indented(body)]
        return [*lines, "}"]

    def wrapped(self, line: str) -> Iterator[str]:
        margin = line[: len(line) - len(line.lstrip())] + self.indent
        filled, *parts = line.split("\0")
        for part in parts:
            if len(filled) + len(part) < _WIDTH:
                filled += f" {part}"
            else:
                yield filled
                filled = margin + part
        yield filled


def spaced(*blocks: Lines) -> Lines:
    """With an empty line between each two."""
    return [line for block in blocks if block for line in ("", *block)][1:]
