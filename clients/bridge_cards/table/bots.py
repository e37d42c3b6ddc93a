"""Scripted players. They are policies, and see no more than a clone does."""

from collections.abc import Mapping
from typing import Any

from brain import Action, Decision, PolicyError, Situation, chance

from ..auction import PASS
from ..cards import HEARTS, NOTRUMP

type Features = Mapping[str, Any]

_OPENERS = {"opening", "strong notrump", "overcall", "preempt"}
_REPLIES = {"response", "notrump response", "advance", "second suit", "rebid", "notrump rebid"}
_CONTRACTS = {"raise", "contested raise", "notrump"}


class AnyLegal:
    """Any legal move, except that it nearly always passes: even odds would end in seven."""

    def begin(self, seed: int) -> tuple[int, int]:
        return seed, 0

    def advance(
        self, memory: tuple[int, int], seen: Situation, taken: Action | None
    ) -> tuple[int, int]:
        return memory[0], memory[1] + 1

    def choose(self, memory: tuple[int, int], seen: Situation) -> Decision:
        names = list(seen.legal or ())
        if "Pass" in names:
            names = names[:7] + ["Pass"] * 12
        return Decision(Action(names[int(chance(*memory) * len(names))]))


class Simple:
    """A beginner: natural bids by point count, winners when it has them, else low cards."""

    def begin(self, seed: int) -> None:
        return None

    def advance(self, memory: None, seen: Situation, taken: Action | None) -> None:
        return None

    def choose(self, memory: None, seen: Situation) -> Decision:
        options = seen.options
        if options is None:
            raise PolicyError("it needs described options, which the paper's view does not have.")
        merit = _call_merit if seen.percept["phase"] == "bid" else _card_merit
        return Decision(Action(max(options, key=lambda name: merit(seen.percept, options[name]))))


def _call_merit(percept: Features, call: Features) -> tuple[int, ...]:
    """Of equals the first is taken, which is the cheapest. A pass is worth (0,)."""
    if call["call"] == PASS:
        return (0,)
    kind, strain = call["meaning"], call["strain"]
    game_reached = percept["standing_bid"] >= 14
    if call["cards_short_of_promise"] or call["levels_over_game"] > 0 or game_reached:
        return (-1,)
    if kind in _CONTRACTS and call["points_to_spare"] >= 0:
        if strain == NOTRUMP and call["levels_over_game"] == 0:
            return (3,)
        if call["fit"] >= 8:
            return (4 if strain >= HEARTS else 2, call["bid_level"])
    truthful = call["points_over_promise"] >= 0 and call["points_under_limit"] >= 0
    if truthful and kind in _OPENERS:
        return (1, strain == NOTRUMP, call["length"])
    if truthful and kind in _REPLIES and not call["jump"] and call["bid_level"] <= 2:
        return (1, strain != NOTRUMP, call["length"])
    return (-1,)


def _card_merit(percept: Features, card: Features) -> tuple[int, ...]:
    if percept["position"] == 1:
        draws_trumps = card["trump"] and percept["declaring"] and card["hidden_length"] > 0
        if card["place"] == 0 and not card["they_may_ruff"]:
            return (2 if draws_trumps else not card["trump"], card["joint_length"])
        return (0, draws_trumps or not card["trump"], card["suit_length"], -card["rank"])
    partner_has_it = percept["winner"] == 2 and not percept["threats_to_winner"]
    if card["takes_lead"] and not partner_has_it:
        if not card["threats_to_card"]:
            return (2, -card["rank"])
        if percept["position"] == 3:
            return (1, -card["threats_to_card"], -card["rank"])
    return (0, not card["trump"], -card["rank"])
