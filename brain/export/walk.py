"""The walk over a program: sense, work out, decide, remember."""

from math import nan

from brain.core.percept import COLUMN, KEY, ROW
from brain.core.schema import Schema
from brain.export.decisions import Decisions
from brain.export.expressions import Expressions
from brain.export.printer import Lines, Printer
from brain.export.scores import Scores
from brain.learners.auto.definition import Definition, needed_by
from brain.learners.auto.language import Set
from brain.learners.auto.layout import ACTION, ItemList, Layout
from brain.learners.auto.program import ItemText, Program
from brain.learners.auto.words import ProgramWords


class Walk:
    def __init__(self, schema: Schema, program: Program, out: Printer) -> None:
        program = program if program.scores is None else _without_chance(program)
        self.schema, self.program, self.out, self.layout = schema, program, out, Layout(schema)
        self.words = ProgramWords(schema, program.lists, program.definitions)
        self.code = Expressions(out, self.words)
        self.scores = None if program.scores is None else Scores(program.scores, self.code)
        self.definitions = list(needed_by(program.columns(), program.definitions))
        values = (value for head in program.heads for value in head.values)
        quoted = {value.items for value in values if isinstance(value, ItemText)}
        self.used = program.columns().union(quoted, *(each.inputs for each in self.definitions))

    def source(self) -> Lines:
        out, decisions = self.out, Decisions(self.schema, self.program, self.code)
        act = self._sense()
        for each in self.definitions:
            act += self._work_out(each)
        act += out.action_variable()
        if self.scores is None:
            act += decisions.action() + decisions.aims() + decisions.heads()
        else:
            act += self.scores.decide(otherwise=decisions.action()) + decisions.aims()
            if heads := decisions.heads():
                act += out.branches([("kind < 0", heads)])
            act += self.scores.remember
        act += self._remember()
        if decisions.draws:
            out.fields.append(("step", out.number(0), ""))
            act += out.do(f"{out.member.format('step')} += 1")
        lines = out.file(act + out.do("return action"))
        return [part for line in lines for part in out.wrapped(line)]

    def _sense(self) -> Lines:
        out, actions = self.out, self.schema.action_names
        features = {at: self.schema.features[at] for at in self.layout.features if at in self.used}
        lists = [each for each in self.program.lists if each.column in self.used]
        gathers = any(each.name for each in lists) or self.scores is not None
        nested = gathers or any("." in each.name for each in features.values())
        lines = out.flatten(nested) if features or gathers else []
        if self.scores and self.scores.usual_actions:
            lines += out.legal(self.code.levels("option names", self.scores.usual_actions))
        elif ACTION in self.used:
            lines += out.legal(self.code.levels("actions", actions))
        else:
            lines += out.legal(out.listed(out.texts, map(out.text, actions)))
        for at, feature in features.items():
            name = feature.name
            given = (
                out.get.format("percept", out.text(name)) if feature.optional else out.sensed(name)
            )
            lines += self._column(at, self.code.encoded(feature, given))
        for at, name in self.layout.legal.items():
            if at in self.used:
                is_legal = out.contains.format("legal", out.text(name))
                lines += self._column(at, out.as_number.format(is_legal))
        for each in lists:
            lines += self._list(each)
        return lines

    def _list(self, items: ItemList) -> Lines:
        out, code = self.out, self.code
        code.fields |= items.by_column
        code.columns |= {at: code.field("item", at) for at in items.by_column if at in self.used}
        if not items.name:
            return self._column(items.column, out.call("described", "options", "legal"), "offers")
        places = out.listed(out.texts, map(out.text, (ROW, COLUMN) if items.is_grid else (KEY,)))
        return self._column(
            items.column, out.call("gather", "percept", out.text(items.name), places)
        )

    def _work_out(self, definition: Definition) -> Lines:
        out, code, column = self.out, self.code, definition.column
        meaning, statements = definition.meaning(self.words), list(definition.before())
        if not definition.remembers:
            first = statements.pop(0)
            assert isinstance(first, Set) and not first.when
            lines = out.comment(meaning) + self._column(column, code.value(first.value))
            code.worked_out[first.value] = code.columns[column]
        else:
            lines, name = [], self.words.names[column]
            code.columns[column] = self._field(name, out.number(definition.initial), meaning)
            if definition.capacity:
                unset = out.unset_list.format(out.number(nan), definition.capacity)
                code.kept[column] = self._field(f"{name} kept", unset, "")
        return lines + [line for each in statements for line in code.statement(each)]

    def _remember(self) -> Lines:
        out, code = self.out, self.code
        code.worked_out.clear()  # they may rest on registers that are about to change
        if ACTION in self.used:
            actions = code.levels("actions", self.schema.action_names)
            code.columns[ACTION] = out.call("place_of", out.action_name, actions)
        for at, key in self.layout.params.items():
            if at in self.used:
                code.columns[at] = code.encoded(self.schema.param_kinds[key], out.param(key))
        # Backwards, so that each register still sees the others as the decision did.
        statements = (each for x in reversed(self.definitions) for each in x.after())
        return [line for each in statements for line in code.statement(each)]

    def _column(self, column: int, value: str, name: str = "") -> Lines:
        self.code.columns[column] = self.out.name(name or self.words.names[column])
        return self.out.declare(self.code.columns[column], value)

    def _field(self, name: str, value: str, meaning: str) -> str:
        self.out.fields.append((name := self.out.name(name), value, meaning))
        return self.out.member.format(name)


def _without_chance(program: Program) -> Program:
    """A model that scores options always takes the likeliest, even where its rules decide."""
    heads = tuple(each.but(decider=each.decider.but(floor=None)) for each in program.heads)
    return program.but(decider=program.decider.but(floor=None), heads=heads)
