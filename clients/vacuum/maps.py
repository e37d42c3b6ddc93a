"""Maps: typed by a person, or generated from a seed."""

from dataclasses import dataclass
from itertools import product
from math import ceil
from pathlib import Path
from random import Random

from brain import SettingError

type Square = tuple[int, int]
"""Column and row, from the top left."""

WALL, DIRT, START, FLOOR = "#", "*", "@", "."
LONGEST_SIDE = 500
_LARGEST_FILE = 4 * LONGEST_SIDE**2
_TRIES_FOR_EACH_SQUARE = 3
_LEGEND = "Draw # for a wall, * for dirt, @ for the start and . for floor."


@dataclass(frozen=True)
class Map:
    rows: tuple[str, ...]
    """Of equal length, with one start. All around them is wall."""

    def squares(self, kind: str) -> list[Square]:
        """In reading order."""
        return [
            (x, y) for y, row in enumerate(self.rows) for x, here in enumerate(row) if here == kind
        ]

    def __str__(self) -> str:
        return "\n".join(self.rows)


def read_map(path: Path) -> Map:
    if path.stat().st_size > _LARGEST_FILE:
        raise SettingError(f"{path}: too large for a map, whose sides are at most {LONGEST_SIDE}.")
    try:
        return parse_map(path.read_text(encoding="utf-8-sig"), str(path))
    except UnicodeDecodeError:
        raise SettingError(f"{path}: the map is not UTF-8 text. Save it as UTF-8.") from None


def parse_map(text: str, name: str = "the map") -> Map:
    """Where floor is drawn as dots, spaces mean nothing. In a map without dots, they are floor."""
    lines = {number: line.rstrip() for number, line in enumerate(text.splitlines(), 1)}
    drawn = [number for number, line in lines.items() if line]
    if not drawn:
        raise SettingError(f"{name}: it is empty. {_LEGEND}")
    width = max(map(len, lines.values()))
    dotted = FLOOR in text
    for number in drawn:
        _check_letters(lines[number], dotted, f"{name}, line {number}")
    if dotted:
        rows = {number: "".join(lines[number].split()) for number in drawn}
        width = len(rows[drawn[0]])
    else:
        rows = {number: lines[number] for number in range(drawn[0], drawn[-1] + 1)}
    if max(width, len(rows)) > LONGEST_SIDE:
        raise SettingError(f"{name}: it is too large. A side is at most {LONGEST_SIDE} squares.")
    for number, row in rows.items():
        if dotted and len(row) != width:
            raise SettingError(
                f"{name}, line {number}: it has {len(row)} squares, and line {drawn[0]} has "
                f"{width}. Make the rows equally long, with a dot for each square of floor."
            )
    if (starts := text.count(START)) != 1:
        raise SettingError(f"{name}: it has {starts} starts. Mark exactly one square with @.")
    return Map(tuple(row.ljust(width).replace(" ", FLOOR) for row in rows.values()))


def _check_letters(line: str, dotted: bool, where: str) -> None:
    for column, letter in enumerate(line, 1):
        if letter not in (WALL, DIRT, START, FLOOR, " ") and not (dotted and letter.isspace()):
            raise SettingError(f"{where}, column {column}: {letter!r} is not a square. {_LEGEND}")


def generate_map(
    seed: int,
    width: int = 10,
    height: int = 10,
    *,
    walls: float = 0.15,
    dirt: float = 0.08,
    islands: bool = False,
) -> Map:
    """Scatter blocks of wall and, on what can still be reached, dirt. Each is given as a share.

    `islands` keeps each block clear of the others and of the edge, so that there is no dead
    end. Fewer blocks may then fit than `walls` asks for.
    """
    chance = Random(seed)
    squares = [(x, y) for y in range(height) for x in range(width)]
    start = chance.choice(squares)
    room = set(squares)
    blocked: set[Square] = set()
    for _ in range(_TRIES_FOR_EACH_SQUARE * len(squares)):
        if len(blocked) >= int(walls * (len(squares) - 1)):
            break
        left, top = chance.choice(squares)
        right, bottom = left + chance.randint(1, 3), top + chance.randint(1, 3)
        block = room.intersection(product(range(left, right), range(top, bottom)))
        with_margin = product(range(left - 1, right + 1), range(top - 1, bottom + 1))
        if not islands:
            blocked |= block - {start}
        elif start not in block and all(at in room and at not in blocked for at in with_margin):
            blocked |= block
    floor = _reachable(start, room - blocked)
    free = sorted(floor - {start})
    kinds = dict.fromkeys(floor, FLOOR) | {start: START}
    kinds |= dict.fromkeys(chance.sample(free, ceil(dirt * len(free))), DIRT)
    return Map(tuple("".join(kinds.get((x, y), WALL) for x in range(width)) for y in range(height)))


def _reachable(start: Square, free: set[Square]) -> set[Square]:
    reached, frontier = {start}, [start]
    while frontier:
        x, y = frontier.pop()
        for square in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
            if square in free and square not in reached:
                reached.add(square)
                frontier.append(square)
    return reached
