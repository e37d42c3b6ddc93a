"""Ways to select a card, each scored by its agreement with declarers, as in the SIBL paper."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Protocol

import brain
from brain import Episode, Step

from ..cards import RANKS
from ..describing.turns import Style
from ..records.episodes import episodes_of
from ..records.record import Record

type Agreement = tuple[float, float]
"""Over all plays, and over those that were not forced."""

UNMASKED = Style(paper=True, merged=True, masked=False)
MASKED = Style(paper=True, merged=True)
DESCRIBED = Style(merged=True)


class Selector(Protocol):
    @property
    def style(self) -> Style: ...

    def agreement(
        self, training: Sequence[Episode], testing: Sequence[Episode], seed: int
    ) -> Agreement: ...


def declarer_play(record: Record, style: Style) -> Episode:
    """With its steps made once, since every trial goes over them again."""
    assert record.contract is not None
    cards = range(len(record.calls), len(record.actors))
    episode = next(episodes_of(record, style, [record.contract.declarer], cards, "deal"))
    return Episode([Step(step.seen, step.action, tags=step.tags) for step in episode.steps])


@dataclass(frozen=True)
class Learned:
    learner: str
    style: Style
    settings: Mapping[str, object] = field(default_factory=dict)

    def agreement(
        self, training: Sequence[Episode], testing: Sequence[Episode], seed: int
    ) -> Agreement:
        model = brain.train(training, self.learner, self.settings, seed=seed)
        result = brain.evaluate(testing, model=model, baselines=False).results[0]
        unforced = result.per_tag["forced"].get("false")
        return result.accuracy, unforced.accuracy if unforced else 1.0


class ByFrequency:
    """The paper's random selector: any action, legal or not, as often as training showed it."""

    style = UNMASKED

    def agreement(
        self, training: Sequence[Episode], testing: Sequence[Episode], seed: int
    ) -> Agreement:
        counts = Counter(name for episode in training for name in episode.lessons())
        return _mean([(step, counts[name] / counts.total()) for step, name in _plays(testing)])


@dataclass(frozen=True)
class Legal:
    """Any legal card, or any of the lowest rank. It learns nothing."""

    lowest: bool
    style: Style = MASKED

    def agreement(
        self, training: Sequence[Episode], testing: Sequence[Episode], seed: int
    ) -> Agreement:
        chances = []
        for step, name in _plays(testing):
            ranks = {card: RANKS.find(card[1]) for card in step.seen.legal or ()}
            least = min(ranks.values())
            offered = [card for card, rank in ranks.items() if rank == least or not self.lowest]
            chances.append((step, (name in offered) / len(offered)))
        return _mean(chances)


def _plays(episodes: Sequence[Episode]) -> list[tuple[Step, str]]:
    return [
        pair for episode in episodes for pair in zip(episode.steps, episode.lessons(), strict=True)
    ]


def _mean(chances: Sequence[tuple[Step, float]]) -> Agreement:
    """Chance is worked out, not drawn."""
    unforced = [chance for step, chance in chances if step.tags and step.tags["forced"] == "false"]
    return fmean(chance for _, chance in chances), fmean(unforced or [1.0])


_AS_PUBLISHED: dict[str, object] = {"compare": "scaled"}  # IB4 scales numbers by their range
# "The most similar" sequences of each length vote, and the paper does not say how many.
_SIBL = _AS_PUBLISHED | {"k": 5}

SELECTORS: dict[str, Selector] = {
    "random selector": ByFrequency(),
    "ib4, length 1": Learned("ib4", UNMASKED, _AS_PUBLISHED | {"length": 1}),
    "ib4, length 5": Learned("ib4", UNMASKED, _AS_PUBLISHED | {"length": 5}),
    "sibl, k=1": Learned("sibl", UNMASKED, _AS_PUBLISHED | {"k": 1}),
    "sibl, k=5": Learned("sibl", UNMASKED, _SIBL),
    "any legal card": Legal(lowest=False),
    "lowest legal card": Legal(lowest=True),
    "sibl, k=5, legal cards only": Learned("sibl", MASKED, _SIBL),
    "auto, cards described": Learned("auto", DESCRIBED),
}
