"""A policy whose every answer depends on all that came before, so any slip of memory shows."""

from brain import Action, Decision, Situation

SOURCE = f"{__name__}:Tally"


class Tally:
    def begin(self, seed: int) -> int:
        return seed % 1_000_003

    def choose(self, memory: int, seen: Situation) -> Decision:
        names = seen.legal or ("a", "b", "c")
        return Decision(Action(names[memory % len(names)], {"tally": memory}))

    def advance(self, memory: int, seen: Situation, taken: Action | None) -> int:
        x = seen.percept.get("x")
        happened = sum(taken.name.encode()) if taken else 0
        return (31 * memory + 7 * (x if type(x) is int else 0) + happened + 1) % 1_000_003
