from brain import Action, Decision, Situation


class Attendant:
    """With calls on both sides, it carries on the way it last went."""

    def begin(self, seed: int) -> str:
        return "up"

    def choose(self, heading: str, seen: Situation) -> Decision:
        above, below = seen.percept["call_above"], seen.percept["call_below"]
        if seen.percept["call_here"]:
            return Decision(Action("open"))
        if above and below:
            return Decision(Action(heading))
        return Decision(Action("up" if above else "down" if below else "wait"))

    def advance(self, heading: str, seen: Situation, taken: Action | None) -> str:
        return taken.name if taken and taken.name in ("up", "down") else heading
