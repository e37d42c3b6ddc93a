"""Writing played boards as PBN."""

import re
import time
from collections.abc import Sequence
from pathlib import Path

from brain import TraceError

from ..auction import CALLS
from ..cards import CARDS, SEATS, hand_text
from ..game import VULNERABILITIES, Game


class PbnWriter:
    """A new file, to which each board goes as soon as it ends."""

    def __init__(self, path: Path) -> None:
        self._path = path
        if path.exists():
            raise TraceError(f"{path} exists, and no record is overwritten. Name another file.")
        path.parent.mkdir(parents=True, exist_ok=True)

    def write(self, game: Game, players: Sequence[str]) -> None:
        with self._path.open("a", encoding="latin-1", errors="replace") as file:
            file.write("" if file.tell() else "% PBN 2.1\n% EXPORT\n")
            file.write(pbn_text(game, players))


def pbn_text(game: Game, players: Sequence[str]) -> str:
    """A finished game. Hands that were hidden are known by now from their cards."""
    board, contract = game.board, game.contract
    hands = list(board.hands)
    for card, seat in zip(game.cards, game.players, strict=True):
        hands[seat] |= 1 << card
    listed = [hand_text(hand) if hand else "-" for hand in hands]
    from_dealer = listed[board.dealer :] + listed[: board.dealer]
    tags = {
        "Event": "brain play bridge",
        "Site": "?",
        "Date": time.strftime("%Y.%m.%d"),
        "Board": board.number,
        **{SEATS[seat]: players[seat] for seat in (3, 0, 1, 2)},
        "Dealer": SEATS[board.dealer][0],
        "Vulnerable": VULNERABILITIES[board.vulnerability],
        "Deal": f"{SEATS[board.dealer][0]}:{' '.join(from_dealer)}",
        "Scoring": "?",
        "Declarer": SEATS[contract.declarer][0] if contract else "",
        "Contract": str(contract or "Pass"),
        "Result": str(game.tricks[contract.declarer % 2]) if contract else "",
        "Score": f"NS {game.score}",
    }
    lines = [_tag(name, value) for name, value in tags.items()]
    if game.calls:
        lines.append(_tag("Auction", SEATS[board.dealer][0]))
        lines += _rows([CALLS[call] for call in game.calls])
    if game.cards:
        leader = game.players[0]
        columns = sorted(range(52), key=lambda at: (at // 4, (game.players[at] - leader) % 4))
        lines.append(_tag("Play", SEATS[leader][0]))
        lines += _rows([CARDS[game.cards[at]] for at in columns])
    return "\n".join(lines) + "\n\n"


def _tag(name: str, value: str) -> str:
    escaped = re.sub(r'["\\]', r"\\\g<0>", " ".join(value.split()))
    return f'[{name} "{escaped}"]'


def _rows(words: Sequence[str]) -> list[str]:
    return [" ".join(words[at : at + 4]) for at in range(0, len(words), 4)]
