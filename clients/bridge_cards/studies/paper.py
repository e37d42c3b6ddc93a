"""Epstein and Shih's experiment (section 6), and the learning curve that they leave open."""

from collections.abc import Sequence
from functools import cache
from random import Random
from statistics import fmean

from brain import Episode, Outcome, TraceError, track

from ..records.record import Record
from .selectors import SELECTORS, UNMASKED, Agreement, Selector, declarer_play

DEALS, FOLDS = 24, 3
_SMALLEST = DEALS - DEALS // FOLDS
_MOST_DRAWS = 4

_play = cache(declarer_play)


def experiment(records: Sequence[Record], trials: int, seed: int) -> Outcome:
    """The paper's deals were played to the end, so ours are those with the longest records."""
    chance = Random(seed)
    by_length = sorted(chance.sample(records, len(records)), key=lambda each: -len(each.cards))
    once: dict[str, Record] = {}
    for record in by_length:
        once.setdefault(record.board.key, record)
    deals = list(once.values())[:DEALS]
    if len(deals) < DEALS:
        raise TraceError(f"there are {len(deals)} made 3NT deals, and it takes {DEALS}. Give more.")
    splits = []
    for _ in range(trials):
        chance.shuffle(deals)
        for fold in range(FOLDS):
            training = [deal for at, deal in enumerate(deals) if at % FOLDS != fold]
            splits.append((training, deals[fold::FOLDS]))
    return {"deals": DEALS, "decisions_a_deal": _decisions(deals), **_scores(splits, seed)}


def curve(training: Sequence[Record], testing: Sequence[Record], seed: int) -> list[Outcome]:
    """From 16 boards, by fours, to all of them. Small samples are drawn several times."""
    tested = {record.board.key for record in testing}
    pool = [record for record in training if record.board.key not in tested]
    if not pool:
        raise TraceError("every deal to train on is also tested. Give other deals to --test.")
    sizes = [size for size in (_SMALLEST * 4**power for power in range(8)) if 2 * size <= len(pool)]
    chance = Random(seed)
    points: list[Outcome] = []
    for size in [*sizes, len(pool)]:
        draws = min(max(_SMALLEST * _MOST_DRAWS // size, 1), len(pool) // size)
        drawn = chance.sample(pool, size * draws)
        splits = [(drawn[draw::draws], testing) for draw in range(draws)]
        points.append(
            {"deals": size, "decisions_a_deal": _decisions(drawn), **_scores(splits, seed)}
        )
    return points


def held_out(records: Sequence[Record], seed: int) -> list[Record]:
    """A fifth of the deals."""
    keys = sorted({record.board.key for record in records})
    chosen = set(Random(seed).sample(keys, len(keys) // 5))
    return [record for record in records if record.board.key in chosen]


def _scores(splits: Sequence[tuple[Sequence[Record], Sequence[Record]]], seed: int) -> Outcome:
    def mean(selector: Selector) -> dict[str, float]:
        def episodes(records: Sequence[Record]) -> list[Episode]:
            return [_play(record, selector.style) for record in records]

        found: list[Agreement] = [
            selector.agreement(episodes(training), episodes(testing), seed + number)
            for number, (training, testing) in enumerate(splits)
        ]
        return dict(zip(("all", "unforced"), map(fmean, zip(*found, strict=True)), strict=True))

    doing = f"Learning from {len(splits[0][0]):,} deals"
    return {"selectors": {name: mean(each) for name, each in track(SELECTORS.items(), doing)}}


def _decisions(records: Sequence[Record]) -> float:
    return fmean(len(_play(record, UNMASKED).steps) for record in records)
