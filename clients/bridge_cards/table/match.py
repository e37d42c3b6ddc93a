"""A match, from the command's options: at our own table, or in seats at another's."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import count, islice
from pathlib import Path
from queue import SimpleQueue
from threading import Thread

import brain
from brain import Agent, AnyPolicy, LocalAgent, Options, Outcome, SettingError, StopPlaying

from ..cards import SEATS
from ..game import Board, Game
from ..protocol.guest import sit
from ..protocol.host import hosted
from ..protocol.line import Pace, parse_address
from ..records.files import boards_in
from ..records.writing import PbnWriter
from .bots import AnyLegal, Simple
from .brains import Brain, Watched
from .person import Person
from .player import Player, play_board
from .scoresheet import Scoresheet

log = logging.getLogger(__name__)

BRAIN, PERSON, ROBOT = "brain", "person", "robot"
BOTS: dict[str, AnyPolicy] = {"simple": Simple(), "random": AnyLegal()}
USUAL_BOARDS = 16


def play_match(agent: Agent, kinds: Sequence[str], options: Options, seed: int) -> Outcome:
    """`kinds` says who sits in each seat, as the options `--north` to `--west` do."""
    sheet = Scoresheet(options["pbn"] and PbnWriter(options["pbn"]))
    pace = Pace(options["timeout"], options["delay"])
    with ExitStack() as held, suppress(StopPlaying):
        seats = options["seat"] if options["server"] else range(4)
        players = {
            seat: _player(kinds[seat], seat, agent, seed, held)
            for seat in seats
            if kinds[seat] != ROBOT
        }
        if options["server"]:
            _visit(parse_address(options["server"]), players, options["team"], pace, sheet)
            return sheet.outcome()
        boards, total = _boards(options, seed)
        if outside := [seat for seat in seats if kinds[seat] == ROBOT]:
            address, team = parse_address(options["listen"]), options["team"] or BRAIN
            robots = held.enter_context(
                hosted(address, outside, team, pace, timing=options["timing"])
            )
            for seat, robot in robots.items():
                players[seat] = Watched(robot, agent, seat, _seeds(seed, seat))
        table = [players[seat] for seat in seats]
        # A progress bar would draw over a person's table.
        for board in boards if PERSON in kinds else brain.track(boards, "Playing bridge", total):
            game = Game(board)
            play_board(game, table)
            sheet.add(game, [player.name for player in table])
    return sheet.outcome()


def _player(kind: str, seat: int, agent: Agent, seed: int, held: ExitStack) -> Player:
    seeds = _seeds(seed, seat)
    if kind == BRAIN:
        return Brain(agent, seat, seeds)
    if kind == PERSON:
        return Watched(Person(seat), agent, seat, seeds)
    if kind in BOTS:
        return Brain(LocalAgent(BOTS[kind]), seat, seeds, kind)
    if "://" in kind:
        return Brain(held.enter_context(brain.connect(kind)), seat, seeds, kind)
    if ":" not in kind and not Path(kind).exists():
        raise SettingError(
            f"--{SEATS[seat].lower()} {kind!r:.80} is no file, and none of "
            f"{', '.join([BRAIN, PERSON, ROBOT, *BOTS])}. Name one of those, or a model."
        )
    return Brain(LocalAgent(brain.open_policy(kind)), seat, seeds, Path(kind).name)


def _seeds(seed: int, seat: int) -> Iterator[int]:
    return (int(brain.chance(seed, number) * 2**31) for number in count(seat, 4))


def _boards(options: Options, seed: int) -> tuple[Iterator[Board], int]:
    if options["deals"]:
        listed = boards_in(options["deals"])[: options["boards"]]
        return iter(listed), len(listed)
    total = options["boards"] or USUAL_BOARDS
    return islice((Board.dealt(number, seed) for number in count(1)), total), total


def _visit(
    address: tuple[str, int],
    players: dict[int, Player],
    team: str | None,
    pace: Pace,
    sheet: Scoresheet,
) -> None:
    """Each seat has a connection and a thread of its own, and the first keeps the score."""
    ends: SimpleQueue[Exception | None] = SimpleQueue()

    def session(seat: int, scoring: bool) -> None:
        # Some managers refuse two pairs of one name.
        name = team or f"{BRAIN} {('NS', 'EW')[seat % 2]}"
        try:
            for game, teams in sit(address, seat, name, players[seat], pace):
                if scoring:
                    log.info("Board %s: %s.", game.board.number, game.result)
                    sheet.add(game, teams * 2)
        except Exception as error:
            ends.put(error)
        else:
            ends.put(None)

    for place, seat in enumerate(players):
        Thread(target=session, args=(seat, place == 0), daemon=True).start()
    for _ in players:
        if error := ends.get():
            raise error
