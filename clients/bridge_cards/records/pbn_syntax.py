"""The text of Portable Bridge Notation: its games, their tags, and their calls and cards."""

import re
from collections.abc import Iterator

from ..auction import CALL_NAMED
from ..cards import CARD_NAMED

type Tags = dict[str, str]
"""A game's tags by lower-case name. `calls` and `cards` hold its two sections."""

_TAG = r'\[[ \t]*(\w+)[ \t]*"([^"\n]{0,1000}+[^\n]{0,1000}?)"[ \t]*\]'
# One that is never closed ends at the next tag, and does not swallow the games after it.
_COMMENT = r"\{[^{}]*+\}|\{(?:(?!\n\[)[^}])*+\}?|[;%][^\n]*"
# A tag is matched too, so that a brace or a semicolon in a name opens no comment.
_TOKEN = re.compile(rf"{_TAG}|{_COMMENT}|(\n[ \t]*(?=\n))")
# A star on a call is an alert. Alone, it ends the section.
_ANNOTATION = re.compile(r"=\d+=?|\$\d+|[!?]+|\*(?<=\S\*)|\x1a")
_SECTIONS = {"auction": "calls", "play": "cards"}

_OF_A_DEAL = ("board", "deal", "dealer", "vulnerable")
_NAMING = ("event", "board", "deal", "room")
_OF_A_TABLE = (
    *("north", "east", "south", "west", "table", "dealer", "vulnerable"),
    *("declarer", "contract", "result", "auction", "play"),
)


def tables_in(text: str) -> Iterator[Tags]:
    """One with no deal has that of its board's number, or with no number, of the table before."""
    deals: dict[str | None, Tags] = {}
    event = None
    for tags in _games_in(text):
        if tags.get("event", event) != event:  # which numbers its boards anew
            event, deals = tags["event"], {None: deals.get(None, {})}
        if tags.keys().isdisjoint(("board", "deal", "contract", *_SECTIONS)):
            continue
        if "deal" not in tags:
            tags = deals.get(tags.get("board"), {}) | tags
        deal = {name: tags[name] for name in _OF_A_DEAL if name in tags}
        deals[None] = deals[tags.get("board")] = deal
        yield tags


def _games_in(text: str) -> Iterator[Tags]:
    """A game ends where a tag follows a blank line, or where its own tags come again."""
    text = text.replace("\r\n", "\n").replace("\r", "\n") + "\n\n"
    tags: Tags = {}
    earlier: Tags = {}
    standing: Tags = {}  # `##value` holds for later games too
    section, end, after_blank_line = None, 0, False
    for token in _TOKEN.finditer(text):
        between, end = text[end : token.start()], token.end()
        if section and (not after_blank_line or _starts_with_a_move(between)):
            tags[section] = f"{tags.get(section, '')} {between}"
            after_blank_line = False
        name, value, blank_line = token.groups()
        after_blank_line |= bool(blank_line)
        if not name or (name := name.lower()) == "note":
            continue
        if after_blank_line or (name in tags and _starts_another(name, tags)):
            yield standing | tags
            tags, after_blank_line = {}, False
        if value in ("#", "##"):
            value = earlier.get(name, "")
        elif value.startswith("##"):
            value = standing[name] = value[2:]
        tags[name] = earlier[name] = value
        section = _SECTIONS.get(name)
    yield standing | tags


def _starts_another(repeated: str, tags: Tags) -> bool:
    return repeated in _NAMING or (repeated in _OF_A_TABLE and any(s in tags for s in _SECTIONS))


def _starts_with_a_move(text: str) -> bool:
    return any(word in CALL_NAMED or word in CARD_NAMED for word in words_in(text)[:4])


def words_in(section: str) -> list[str]:
    return _ANNOTATION.sub(" ", section).upper().split()
