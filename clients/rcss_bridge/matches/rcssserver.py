"""A real rcssserver, started for one match and watched through its trainer's port."""

import os
import re
import shutil
import subprocess
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

from brain import SettingError

from .. import messages, network
from ..network import ServerError
from ..player import JOIN_SECONDS

INSTALL_PAGE = "https://github.com/rcsoccersim/rcssserver"

_GOAL = re.compile(r"\bgoal_([lr])_([0-9]+)")
_PLAYER = re.compile(r'\(\(p "([^"]+)"')
_TEAM = re.compile(r"\(team ([lr]) ([^)]+)\)")
_TIME = re.compile(r"\((?:ok \w+|hear(?: referee)?) ([0-9]+)")
_LOOK_SECONDS = 0.05
_CLOCK_SECONDS = 0.5


class Rcssserver:
    """It kicks off when told to, and every player has the default type, so that sides are even.

    No setting keeps rcssserver to this computer. So it gets random ports and a folder of its own,
    we take the only trainer's seat, and it lives no longer than its match.
    """

    def __init__(self, cycles: int, *, real_time: bool = False, logs: Path | None = None) -> None:
        program = shutil.which("rcssserver")
        if program is None:
            raise SettingError(
                f"rcssserver is not on PATH. Install it from {INSTALL_PAGE}, or use --on pitch."
            )
        if cycles % 20:
            raise SettingError(
                f"rcssserver times a half in whole seconds, so {cycles} cycles cannot be played. "
                "Give --cycles a multiple of 20."
            )
        self.cycles, self.real_time = cycles, real_time
        self.goals = {"l": 0, "r": 0}
        self.time = 0
        self.done = False
        self.wake_at = 0.0
        self._started = self._answered = False
        self._teams: dict[str, str] = {}
        self._players: list[str] = []
        self._deadline = monotonic() + JOIN_SECONDS

        with ExitStack() as held:
            self.sockets = (held.enter_context(network.bound()),)
            port, trainer_port, coach_port = free_ports(3)
            self.coach_port: int | None = coach_port
            self.address = network.LOOPBACK, port
            self._trainer = network.LOOPBACK, trainer_port
            folder = held.enter_context(TemporaryDirectory(prefix="brain-rcssserver-"))
            if logs is not None:
                logs.mkdir(parents=True, exist_ok=True)
                held.callback(_keep_logs, Path(folder), logs)
            settings = _settings(cycles, real_time, logging=logs is not None)
            settings |= {"port": port, "coach_port": trainer_port, "olcoach_port": coach_port}
            self._errors = Path(folder, "errors.txt")
            self._process = subprocess.Popen(
                [
                    program,
                    "player::allow_mult_default_type=true",
                    *(f"server::{name}={value}" for name, value in settings.items()),
                ],
                cwd=folder,
                env=os.environ | {"RCSS_CONF_DIR": folder},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=held.enter_context(self._errors.open("wb")),
            )
            held.callback(self._stop)
            self._held = held.pop_all()

    def present(self, side: str) -> int:
        return self._players.count(self._teams.get(side, ""))

    def kick_off(self) -> None:
        self._started, self.wake_at = True, 0.0

    def truth(self, side: str) -> None:
        return None

    def attend(self) -> None:
        for datagram, (_, port) in network.arrivals(self.sockets[0]):
            message = messages.text_of(datagram)
            if not self._answered and message.startswith("(init ok)"):
                self._answered, self._trainer = True, (network.LOOPBACK, port)
                self._send("(ear on)")
            if port == self._trainer[1]:
                self._hear(message)
        now = monotonic()
        if self.done or now < self.wake_at:
            return
        if self._process.poll() is not None or (not self._answered and now > self._deadline):
            lines = self._errors.read_text(errors="replace").splitlines()
            said = " ".join(line for line in lines if "configuration file" not in line)[-300:]
            status = self._process.returncode
            fate = "does not answer" if status is None else f"ended with status {status}"
            raise ServerError(f"rcssserver {fate} at cycle {self.time}. It said: {said or '-'}")
        if not self._answered:
            self._send("(init (version 9))")
        elif not self._started:
            self._send("(team_names)")
            self._send("(look)")
        else:
            self._send("(check_ball)" if self.time else "(start)")
        self.wake_at = now + (_CLOCK_SECONDS if self.time else _LOOK_SECONDS)

    def close(self) -> None:
        self._held.close()

    def _hear(self, message: str) -> None:
        if time := _TIME.match(message):
            self.time = int(time[1])
        if message.startswith("(ok look"):
            self._players = _PLAYER.findall(message)
        elif message.startswith("(ok team_names"):
            self._teams = dict(_TEAM.findall(message))
        elif message.startswith("(ok start"):
            self.time = self.time or 1
        elif message.startswith("(hear") and "referee" in message.split()[:3]:
            if goal := _GOAL.search(message):
                self.goals[goal[1]] = int(goal[2])
            self.done |= "time_over" in message

    def _send(self, message: str) -> None:
        network.say(self.sockets[0], message, self._trainer)

    def _stop(self) -> None:
        """Gently first: it names and closes its logs as it exits."""
        self._process.terminate()
        try:
            self._process.wait(10)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


def _settings(cycles: int, real_time: bool, *, logging: bool) -> dict[str, object]:
    return {
        "synch_mode": str(not real_time).lower(),
        "synch_micro_sleep": 100,  # by default it spins while the players think
        "half_time": cycles // 20,
        "nr_extra_halfs": 0,
        "penalty_shoot_outs": "false",
        "coach_w_referee": "true",
        "auto_mode": "true",
        # Minutes longer than joining may take. If we are killed, it then plays out and exits.
        "connect_wait": 6000,
        "kick_off_wait": 20,
        "game_logging": str(logging).lower(),
        "text_logging": str(logging).lower(),
    }


def _keep_logs(folder: Path, logs: Path) -> None:
    """The server names logs by the second and the score, which two matches may share."""
    for game_log in folder.glob("*.rcg"):
        stems = (game_log.stem + (f"-{n}" if n > 1 else "") for n in count(1))
        stem = next(stem for stem in stems if not (logs / f"{stem}.rcg").exists())
        for log in folder.glob("*.rc[gl]"):
            shutil.move(log, logs / f"{stem}{log.suffix}")


def free_ports(wanted: int) -> list[int]:
    """In a row, since teams' start scripts look for the coach's port at the players' plus 2."""
    while True:
        with ExitStack() as held:
            first = held.enter_context(network.bound()).getsockname()[1]
            with suppress(SettingError, OverflowError):
                for port in range(first + 1, first + wanted):
                    held.enter_context(network.bound((network.LOOPBACK, port)))
                return list(range(first, first + wanted))
