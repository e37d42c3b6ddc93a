"""C# 9 for .NET Standard 2.1, which is what Unity compiles."""

from collections.abc import Iterable
from types import MappingProxyType

from brain.export.printer import Lines, Printer, spaced

_ACT = (
    "public Dictionary<string, object> act(",
    "    IDictionary percept, IEnumerable legal = null, IDictionary options = null) =>",
)
_DECIDE = "Map Decide(Map percept, List<string> legal, IDictionary options) {"
_MAP = "class Map : Dictionary<string, object> { }"
_ODDS = "class Odds : List<(object Choice, double Share)> { }"
_NAMESPACES = ("System", "System.Collections", "System.Collections.Generic", "System.Linq")


class CSharp(Printer):
    language = "csharp"
    reserved = """abstract as await base bool break byte case catch char checked class const
        continue decimal default delegate do double else enum event explicit extern false finally
        fixed float for foreach from goto if implicit in int interface internal is lock long
        namespace new null object operator out override params private protected public
        readonly ref return sbyte sealed short sizeof stackalloc static string struct switch this
        throw true try typeof uint ulong unchecked unsafe ushort using var virtual void volatile
        while with"""
    helper_name = r"^static \S+ (\w+)\("

    local = "var {}"
    built_ins = MappingProxyType(
        {
            "nan": "double.NaN",
            "inf": "double.PositiveInfinity",
            "isnan": "double.IsNaN",
            "atan2": "Math.Atan2",
        }
    )
    as_number = "({} ? 1.0 : 0.0)"
    numbers, rows = "new double[] {{ {} }}", "new double[][] {{ {} }}"
    texts, odds = "new List<string> {{ {} }}", "new Odds {{ {} }}"
    mapping, entry = "new Map {{ {} }}", "[{}] = {}"
    get = "{}.GetValueOrDefault({})"
    index_of = "{}.IndexOf({})"
    contains = "{}.Contains({})"
    unset_list = "new List<double>(Enumerable.Repeat({}, {}))"
    action_name = '(string)action["action"]'
    as_action = "(Map){}"

    def file(self, act: Lines) -> Lines:
        state = [f"static readonly {_type(x)} {name} = {x};" for name, x in self.constants]
        state.append("readonly long seed;")
        for name, value, meaning in self.fields:
            state += [*self.comment(meaning), f"{_type(value)} {name} = {value};"]
        helpers = self.helpers()
        members = spaced(
            state,
            ["public Clone(long seed = 0) => this.seed = seed;"],
            [*_ACT, *self.indented(self._entry)],
            [_DECIDE, *self.indented(act), "}"],
            [_MAP, _ODDS] if "Odds" in "".join(spaced(*helpers)) else [_MAP],
            *helpers,
        )
        return spaced(
            ["#nullable disable", *(f"using {each};" for each in _NAMESPACES)],
            ["public class Clone {", *self.indented(members), "}"],
        )

    def legal(self, actions: str) -> Lines:
        """A variable keeps its type, so `act` converts what it is given and hands it on."""
        legal = self.call("names", f"legal ?? options?.Keys ?? {actions}")
        given = self.call("flatten", "percept"), legal, "options"
        self._entry = self.do(self.listed("Decide({})", given))
        return []

    def action_variable(self) -> Lines:
        return ["Map action;"]

    def flatten(self, nested: bool) -> Lines:
        return []

    def helper_spelling(self, name: str) -> str:
        return name.title().replace("_", "")

    def brief(self, value: float) -> str:
        return super().brief(value) if abs(value) < 2**31 else self.number(value)

    def listed(self, form: str, parts: Iterable[str]) -> str:
        parts = list(parts)
        return super().listed(form if parts else form.replace(" {} ", " {}"), parts)


def _type(value: str) -> str:
    """A field cannot be `var`. Whatever is no number starts with `new` and its type."""
    return value.split()[1].partition("(")[0] if value.startswith("new ") else "double"
