"""State diagrams, as lines of text and as SVG."""

import re
from cmath import phase, rect
from collections.abc import Iterator
from html import escape
from itertools import pairwise
from math import pi, sin
from textwrap import wrap

from brain.core.explanation import StateDiagram, Transition

_COLOURS = ("#0b62c4", "#c2410c", "#15803d", "#9333ea", "#be123c", "#0e7490", "#a16207", "#475569")
_INK = "#1e293b"
_LETTER = 7.4  # the width of one, in the monospaced font
_LINE = 18
_MARGIN = 84  # room around the ring of states, for loops and for the start's arrow
_LONGEST_LABEL = 24
_MOST_LABELLED_ARROWS = 8
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def text(diagram: StateDiagram) -> list[str]:
    """A line for each state that can be left."""
    lines = [f"{diagram.title}, starting at ({diagram.states[0]}):"]
    width = max(map(len, diagram.states)) + 2
    for state in diagram.states:
        ways = [f"--{t.label}--> ({t.target})" for t in diagram.transitions if t.source == state]
        together = "   ".join(ways)
        for at, way in enumerate([together] if ways and width + len(together) < 96 else ways):
            lines.append(f"  {'' if at else f'({state})':{width}} {way}")
    return lines


def svg(*diagrams: StateDiagram) -> str:
    """One image, with the diagrams below one another."""
    parts, width, height = [], 0.0, 0.0
    for drawing in map(_Drawing, diagrams):
        parts.append(f'<g transform="translate(0 {height:.0f})">{"".join(drawing.parts())}</g>')
        width, height = max(width, drawing.width), height + drawing.height
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width:.0f}" '
        f'height="{height:.0f}" viewBox="0 0 {width:.0f} {height:.0f}" font-size="12" '
        'font-family="ui-monospace, Menlo, Consolas, monospace">'
        f"<title>{_plain('; '.join(each.title for each in diagrams))}</title>"
        f'<rect width="100%" height="100%" fill="#fff"/>{"".join(parts)}</svg>'
    )


class _Drawing:
    """States on a ring. Points are complex numbers."""

    def __init__(self, diagram: StateDiagram) -> None:
        self.diagram = diagram
        labels = list(dict.fromkeys(each.label for each in diagram.transitions))
        self.numbers = {label: number for number, label in enumerate(labels, 1)}
        # Long or many labels would cover each other, so arrows then carry a number from a key.
        longest = _LONGEST_LABEL if len(diagram.states) <= 2 else _LONGEST_LABEL // 4
        self.keyed = any(len(label) > longest for label in labels) or (
            len(diagram.transitions) > _MOST_LABELLED_ARROWS
        )
        self.key = [
            (label, line)
            for label, number in self.numbers.items()
            for line in wrap(f"{number}: {label}", 84, subsequent_indent="\xa0" * 3)
            if self.keyed
        ]
        self.radius = max(22, min(12, max(map(len, diagram.states))) * _LETTER / 2 + 7)
        count = len(diagram.states)
        apart = 2 * self.radius + (70 if self.keyed else 130)
        ring = apart / 2 / sin(pi / count) if count > 1 else 0
        around = [rect(ring, pi + 2 * pi * place / count) for place in range(count)]
        reach = ring + self.radius + _MARGIN
        depth = max(abs(point.imag) for point in around) + self.radius + _MARGIN
        widest = max(map(len, [diagram.title, *(line for _, line in self.key)])) * _LETTER + 32
        self.width = max(2 * reach, widest)
        self.key_top = _LINE + 2 * depth
        self.height = self.key_top + _LINE * len(self.key)
        self.centre = complex(self.width / 2, _LINE + depth)
        self.places = {s: self.centre + p for s, p in zip(diagram.states, around, strict=True)}

    def parts(self) -> Iterator[str]:
        yield _text(16 + 16j, self.diagram.title, _INK, 'font-weight="bold"')
        start = self.places[self.diagram.states[0]] - self.radius
        yield _arrow([start - 36, start - 24, start - 12, start], _INK)
        arrows = [(each, self._curve(each)) for each in self.diagram.transitions]
        yield from (_arrow(curve, self._colour(each.label)) for each, curve in arrows)
        for state, at in self.places.items():
            yield (
                f'<circle cx="{at.real:.1f}" cy="{at.imag:.1f}" r="{self.radius:.0f}" '
                f'fill="#f1f5f9" stroke="{_INK}"><title>{_plain(state)}</title></circle>'
            )
            name = state if len(state) <= 12 else f"{state[:11]}…"
            yield _text(at, name, _INK, 'text-anchor="middle"')
        halo = 'text-anchor="middle" stroke="#fff" stroke-width="3" stroke-linejoin="round"'
        halo += ' paint-order="stroke"'
        for each, curve in arrows:
            # Near its source, a number is clear of the crossings in the middle of the ring.
            crossing = self.keyed and each.source != each.target and len(self.places) > 3
            along = 0.25 if crossing else 0.5
            label = str(self.numbers[each.label]) if self.keyed else each.label
            yield _text(_beside(curve, along, label), label, self._colour(each.label), halo)
        for row, (label, line) in enumerate(self.key):
            yield _text(complex(16, self.key_top + _LINE * row), line, self._colour(label))

    def _colour(self, label: str) -> str:
        return _COLOURS[(self.numbers[label] - 1) % len(_COLOURS)]

    def _curve(self, transition: Transition) -> list[complex]:
        """The four points of a Bézier curve. It bends, so that the way back is another curve."""
        source, target = self.places[transition.source], self.places[transition.target]
        if source == target:
            outward = -pi / 2 if source.imag < self.centre.imag + 1 else pi / 2
            if abs(source.imag - self.centre.imag) > 1:
                outward = phase(source - self.centre)
            near, far = self.radius, self.radius + 62
            offsets = ((near, -0.4), (far, -0.45), (far, 0.45), (near, 0.4))
            return [source + rect(length, outward + turn) for length, turn in offsets]
        length, heading = abs(target - source), phase(target - source)
        bend = min(0.35, 70 / length)
        leaving, arriving = rect(1, heading - bend), -rect(1, heading + bend)
        return [
            source + leaving * self.radius,
            source + leaving * (self.radius + length / 5),
            target + arriving * (self.radius + length / 5),
            target + arriving * self.radius,
        ]


def _beside(curve: list[complex], along: float, label: str) -> complex:
    """The middle of a label that just clears the outer side of the curve."""
    at = _on_curve(curve, along)
    outward = rect(1, phase(_on_curve(curve, along + 0.01) - at) - pi / 2)
    clearance = abs(outward.real) * len(label) * _LETTER / 2 + abs(outward.imag) * _LINE / 2
    return at + outward * (clearance + 3)


def _on_curve(curve: list[complex], along: float) -> complex:
    while len(curve) > 1:
        curve = [a + (b - a) * along for a, b in pairwise(curve)]
    return curve[0]


def _arrow(curve: list[complex], colour: str) -> str:
    tip, back = curve[-1], phase(curve[-2] - curve[-1])
    head = [tip, tip + rect(10, back - 0.4), tip + rect(10, back + 0.4)]
    return (
        f'<path d="M{_points(curve[:1])} C{_points(curve[1:])}" fill="none" stroke="{colour}" '
        f'stroke-width="1.4"/><polygon points="{_points(head)}" fill="{colour}"/>'
    )


def _points(points: list[complex]) -> str:
    return " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in points)


def _text(at: complex, words: str, colour: str, style: str = "") -> str:
    place = f'x="{at.real:.1f}" y="{at.imag + 4:.1f}"'
    return f'<text {place} fill="{colour}" {style}>{_plain(words)}</text>'


def _plain(words: str) -> str:
    return escape(_NOT_XML.sub(" ", words))
