"""A scene as text, with only the cards that its seat may see."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from brain import Meta

from ..cards import SEATS

SYMBOLS = {"S": "♠", "H": "♥", "D": "♦", "C": "♣"}
_COLUMN = 20


def picture(scene: Mapping[str, Any], meta: Meta) -> str:
    seat, hands = SEATS.index(str(meta["seat"])), scene["hands"]
    lines = [f"Board {meta['board']}. Dealer {meta['dealer']}. Vulnerable: {meta['vulnerable']}."]
    if "contract" not in scene:
        lines += auction(SEATS.index(str(meta["dealer"])), [*scene["calls"].split(), "?"])
        return "\n".join([*lines, "", *_hand(SEATS[seat], hands[seat])])
    declarer, played = scene["declarer"], scene["played"]
    tricks = "NS {}, EW {}".format(*scene["tricks"])
    lines.append(f"{scene['contract']} by {SEATS[declarer]}. Tricks: {tricks}.")
    visible = (seat, declarer ^ 2) if played else (seat,)
    lines += compass([hand if at in visible else None for at, hand in enumerate(hands)])
    if trick := played[len(played) // 4 * 4 :]:
        lines.append(f"On the table: {cards(trick)}")
    return "\n".join(lines)


def auction(dealer: int, calls: Sequence[str]) -> Iterator[str]:
    cells = [*SEATS, *[""] * dealer, *calls]
    for at in range(0, len(cells), 4):
        yield "".join(cell.ljust(7) for cell in cells[at : at + 4]).rstrip()


def compass(hands: Sequence[str | None]) -> Iterator[str]:
    north, east, south, west = map(_hand, SEATS, hands)
    yield from (" " * _COLUMN + line for line in north)
    for row in range(max(len(west), len(east))):
        left, right = (hand[row] if row < len(hand) else "" for hand in (west, east))
        yield (left.ljust(2 * _COLUMN) + right).rstrip()
    yield from (" " * _COLUMN + line for line in south)


def cards(played: Iterable[tuple[int, str]]) -> str:
    return ", ".join(f"{SEATS[seat]} {SYMBOLS[name[0]]}{name[1]}" for seat, name in played)


def _hand(title: str, hand: str | None) -> list[str]:
    suits = zip(SYMBOLS.values(), hand.split(".") if hand else (), strict=False)
    return [title, *(f"{symbol} {' '.join(ranks) or '-'}" for symbol, ranks in suits)]
