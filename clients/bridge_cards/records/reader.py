"""What the PBN and LIN readers share: the filters, and the count of boards left out."""

import logging
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from brain import Episode, Reader, SettingError, TraceError, read_bytes, setting, track

from ..auction import CALL_NAMED, PASS, STRAINS
from ..cards import BridgeError
from ..describing.turns import Style
from .episodes import episodes_of
from .record import Record

log = logging.getLogger(__name__)

_CALLS_LEFT_OUT = "that follow a gap or the last pass, or whose auction is unfinished"
_CARDS_LEFT_OUT = "that follow an unknown card, a claim or the end of the board"


class Entry(NamedTuple):
    """One table's record, as the file gives it."""

    number: str
    calls: int
    cards: int
    replay: Callable[[], Record]
    """It raises `BridgeError` for an impossible board."""


@dataclass
class _Loss:
    """What was not kept for one reason."""

    example: str
    boards: int = 0
    calls: int = 0
    cards: int = 0

    def add(self, calls: int, cards: int) -> None:
        self.boards += 1
        self.calls += calls
        self.cards += cards

    def moves(self) -> str:
        counts = (self.calls, "call"), (self.cards, "card")
        return " and ".join(_counted(*each) for each in counts if each[0]) or "no moves"


@dataclass(frozen=True)
class BoardReader(Reader):
    contract: tuple[str, ...] = setting(
        (), "Only these contracts or strains: 3NT, or 4H,4S, or NT."
    )
    role: Literal["all", "declarer", "defender"] = setting("all", "Only these players' moves.")
    made: bool | None = setting(None, "Only contracts that were made (true) or failed (false).")
    phase: Literal["all", "bid", "play"] = setting("all", "Only calls, or only cards.")
    low_cards: Literal["exact", "merged"] = setting(
        "exact", "merged makes a suit's cards below the ten one action, such as Sx."
    )
    view: Literal["full", "paper"] = setting(
        "full", "paper is Epstein and Shih's percept: cards only, merged, and not described."
    )
    legal: bool = setting(True, "false keeps the legal cards from the learner, in the paper view.")

    def __post_init__(self) -> None:
        if not self.legal and self.view != "paper":
            raise SettingError("--read legal=false needs --read view=paper: options are all legal.")
        self._bids()

    @abstractmethod
    def entries(self, text: str) -> Iterator[Entry]: ...

    def read(self, path: Path) -> list[Episode]:
        return self.read_all([path])

    def read_all(self, paths: Sequence[Path]) -> list[Episode]:
        paper = self.view == "paper"
        style = Style(paper, paper or self.low_cards == "merged", self.legal)
        episodes = [
            episode
            for path, place, record in self.records(paths)
            for episode in self.episodes(record, style, str(place), str(path))
        ]
        if not episodes:
            raise TraceError(f"{_named(paths)}: no board passes the --read filters. Loosen them.")
        return episodes

    def episodes(
        self, record: Record, style: Style, name: str, source: str = ""
    ) -> Iterator[Episode]:
        """The episodes of one board that have the wanted role and phase."""
        seats: Sequence[int] = range(4)
        if self.role != "all" and record.contract is not None:
            declarer = record.contract.declarer
            seats = [declarer] if self.role == "declarer" else [declarer ^ 1, declarer ^ 3]
        first = len(record.calls) if self.phase == "play" or style.paper else 0
        last = len(record.calls if self.phase == "bid" else record.actors)
        return episodes_of(record, style, seats, range(first, last), name, source)

    def records(
        self, paths: Sequence[Path], *, unplayed: bool = False
    ) -> list[tuple[Path, int, Record]]:
        """The lawful boards that pass the filters, each with its file and its place there."""
        records = []
        skipped: dict[str, _Loss] = {}
        left_out: dict[str, _Loss] = {}
        for path in track(paths, "Reading boards"):
            # Latin-1 is the standard, and the letters that matter are ASCII in any case.
            for place, entry in enumerate(self.entries(read_bytes(path).decode("latin-1")), 1):
                where = f"{path}, board {entry.number!r:.20}"
                try:
                    record = entry.replay()
                    if not (record.actors or unplayed):
                        raise BridgeError("nothing was played: it has no first call or card")
                except BridgeError as error:
                    reason, _, detail = str(error).partition(": ")
                    loss = skipped.setdefault(reason, _Loss(f"{where}: {detail}"))
                    loss.add(entry.calls, entry.cards)
                    continue
                records.append((path, place, record))
                if (calls := entry.calls - len(record.calls)) > 0:
                    left_out.setdefault(_CALLS_LEFT_OUT, _Loss(where)).add(calls, 0)
                if cards := entry.cards - len(record.cards):
                    left_out.setdefault(_CARDS_LEFT_OUT, _Loss(where)).add(0, cards)
        if not records:
            faults = (f"{reason} in {loss.example}" for reason, loss in skipped.items())
            why = next(faults, f"{_named(paths)}: there is no deal in it")
            raise TraceError(f"{why}. No board can be read: give records of bidding or play.")
        for reason, loss in skipped.items():
            boards = _counted(loss.boards, "board")
            log.warning(
                "skipped %s where %s (%s), such as %s.", boards, reason, loss.moves(), loss.example
            )
        for reason, loss in left_out.items():
            log.warning("left out %s %s, as in %s.", loss.moves(), reason, loss.example)
        bids = self._bids()
        kept = [each for each in records if self._wanted(each[2], bids)]
        log.info(
            "Read %s, %s with card play, and skipped %s.%s",
            _counted(len(records), "board"),
            f"{sum(bool(record.cards) for *_, record in records):,}",
            f"{sum(loss.boards for loss in skipped.values()):,}",
            f" The filters keep {len(kept):,}." if len(kept) < len(records) else "",
        )
        return kept

    def _bids(self) -> set[int]:
        bids: set[int] = set()
        for name in map(str.upper, self.contract):
            if name in STRAINS:
                bids.update(range(STRAINS.index(name), PASS, 5))
            elif CALL_NAMED.get(name, PASS) < PASS:
                bids.add(CALL_NAMED[name])
            else:
                raise SettingError(
                    f"--read contract={name:.20} is no contract or strain. Write 3NT, 4H,4S or NT."
                )
        return bids

    def _wanted(self, record: Record, bids: set[int]) -> bool:
        if record.contract is None:
            return not bids and self.made is None and self.role == "all"
        return (not bids or record.contract.bid in bids) and self.made in (None, record.made)


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def _named(paths: Sequence[Path]) -> str:
    return f"{paths[0]}" + (f" and {len(paths) - 1} more" if len(paths) > 1 else "")
