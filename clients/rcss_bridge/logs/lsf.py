"""Proxy logs (.lsf): one player's conversation with the server, a message to a line."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from brain import Episode, Reader, TraceError, setting

from .lessons import ABOUT_PERCEPT, Pairing, report
from .text import lines_of

# The lines carry no direction, but the two sides use different words.
_FROM_SERVER = (
    *("(see ", "(sense_body ", "(hear ", "(init l ", "(init r ", "(reconnect l ", "(reconnect r "),
    *("(server_param ", "(player_", "(fullstate ", "(score ", "(error ", "(warning ", "(ok "),
)


@dataclass(frozen=True)
class LsfReader(Reader):
    percept: Literal["full", "basic"] = setting("full", ABOUT_PERCEPT)

    def read(self, path: Path) -> Iterator[Episode]:
        pairing = Pairing()
        for line in lines_of(path):
            if line.startswith(_FROM_SERVER) and "(version" not in line[:40]:
                pairing.from_server(line)
            else:
                pairing.from_player(line)
        pairing.close()
        if pairing.senses is None:
            raise TraceError(
                f"{path}: the server's answer to init, such as (init l 1 before_kick_off), is "
                "missing, so the player's side is unknown. Give a log from its first line."
            )
        report(path, pairing.left_out, pairing.not_learned)
        if pairing.ready:
            yield pairing.episode(basic=self.percept == "basic")
