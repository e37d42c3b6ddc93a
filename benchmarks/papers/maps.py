"""Maps for tables 5.3 and 5.5. The thesis shows its own only as pictures; these follow its text."""

from random import Random

from brain.clients.vacuum.maps import DIRT, FLOOR, START, WALL, Map, generate_map

OTHER_SHAPES = (
    generate_map(20, 10, 14),  # the wall follower goes round a rectangle,
    generate_map(41, 32, 32, walls=0.05),  # round an irregular loop,
    generate_map(1, 8, 8),  # and to and fro between two walls
)


def corridor(seed: int, clutter: int = 2) -> Map:
    """32 x 32, five steps from turn to turn, and so much dirt and so many obstacles (5.2.5)."""
    side, top, bottom = 32, 13, 19
    start = side // 2, top + 1
    inside = [(x, y) for x in range(side) for y in range(top + 1, bottom) if x != start[0]]
    kinds = dict(zip(Random(seed).sample(inside, 2 * clutter), [DIRT, WALL] * clutter, strict=True))
    kinds |= {(x, y): WALL for x in range(side) for y in (top, bottom)} | {start: START}
    return Map(tuple("".join(kinds.get((x, y), FLOOR) for x in range(side)) for y in range(side)))


DIRT_COUNT = tuple(map(corridor, (3, 25, 44)))
"""The first seeds on which the expert turns each way three times or more in 100 steps, and its
first turn is as the thesis says: left on the first map, and right on the others."""
