"""The replay page, fed by a running game through a small web server on loopback."""

import logging
import os
import re
import secrets
import sys
import threading
import webbrowser
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import Any

import msgspec

from brain.core.action import Action
from brain.core.episode import Meta, Step
from brain.reports.outcome import outcome_text
from brain.reports.pages import as_json, asset, render
from brain.reports.replay_page import drawings_of, step_data
from brain.runtime.client import Outcome

log = logging.getLogger(__name__)

MOST_BYTES = 100 * 2**20
"""Of steps that are shown. A longer game goes on unwatched, since a browser would run out."""

_EVENTS_AT_ONCE = 2000


class LiveView:
    """A `Listener` that never holds the game up: the browser plays from a buffer.

    When closed, it waits up to `patience` seconds for a browser to fetch the rest.
    """

    def __init__(self, client: str, *, patience: float = 15) -> None:
        self._patience = patience
        self._events: list[bytes] = []
        self._size = 0
        self._numbers = count()
        self._ending: dict[str, str | None] | None = None
        self._outcome: str | None = None
        self._delivered = threading.Event()
        self.page = render(
            "replay.html",
            title=f"{client}, live",
            episodes=[],
            drawings=drawings_of([client]),
            meanings={},
            judged=False,
            live=True,
        ).encode()
        # Other users of this computer can reach the port, but cannot guess the path.
        self.path = f"/{secrets.token_urlsafe(9)}/"
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), lambda *its: _Handler(self, *its))
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}{self.path}"
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()

    def episode(self, *, meta: Meta | None = None, group: str | None = None) -> _LiveEpisode:
        episode = _LiveEpisode(self, next(self._numbers))
        episode.tell(meta=meta or {}, group=group)
        return episode

    def add(self, event: dict[str, object]) -> None:
        if self._ending:
            return
        encoded = as_json(event)
        self._events.append(encoded)
        self._size += len(encoded)
        if self._size > MOST_BYTES:
            self._end("The view is full, and the game goes on without it.")
            log.warning("the live view is full, and the game goes on without it.")

    def news(self, start: int) -> tuple[bytes, bool]:
        """The events from this one on, as JSON, and whether they are the last."""
        ending = self._ending  # read first, since no event follows it
        events = list(map(msgspec.Raw, self._events[start : start + _EVENTS_AT_ONCE]))
        ending = ending if len(events) < _EVENTS_AT_ONCE else None
        news = {"next": start + len(events), "ending": ending, "events": events}
        return as_json(news), ending is not None

    def delivered(self) -> None:
        self._delivered.set()

    def show_outcome(self, outcome: Outcome) -> None:
        self._outcome = outcome_text(outcome)

    def _end(self, state: str) -> None:
        self._ending = self._ending or {"state": state, "outcome": self._outcome}

    def close(self) -> None:
        """The page is told of the exception, if one is closing the view."""
        match sys.exception():
            case None:
                self._end("The game is over.")
            case KeyboardInterrupt():
                self._end("The game was stopped.")
            case error:
                self._end(f"The game failed: {str(error) or type(error).__name__:.300}")
        try:
            if self._events and self._patience and not self._delivered.wait(min(1, self._patience)):
                log.info("Waiting %g s for a browser to open %s", self._patience, self.url)
                self._delivered.wait(self._patience)
        finally:
            self._server.shutdown()
            self._server.server_close()


class _LiveEpisode:
    def __init__(self, view: LiveView, number: int) -> None:
        self._view = view
        self._number = number

    def tell(self, **news: object) -> None:
        self._view.add({"episode": self._number, **news})

    def step(self, step: Step) -> None:
        differs = step.expert is not None and not step.expert.matches(step.action)
        self.tell(step=step_data(step) | {"differs": differs})

    def took(self, action: Action | None) -> None:
        self.tell(taken=action.to_data() if action else {"action": None})

    def end(self) -> None:
        self.tell(end=True)


class _Handler(BaseHTTPRequestHandler):
    timeout = 10

    def __init__(self, view: LiveView, *connection: Any) -> None:
        self._view = view
        with suppress(ConnectionError):  # a tab may close at any moment
            super().__init__(*connection)

    def do_GET(self) -> None:
        view = self._view
        # A web site could point its own name at 127.0.0.1, but then Host gives it away.
        if self.headers["Host"] not in (f"127.0.0.1:{view.port}", f"localhost:{view.port}"):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif self.path == view.path:
            self._send(view.page, "text/html; charset=utf-8")
        elif self.path == f"{view.path}keeper.js":
            self._send(asset("keeper.js").encode(), "text/javascript")
        elif asked := re.fullmatch(rf"{view.path}events\?from=([0-9]{{1,12}})", self.path):
            news, last = view.news(int(asked[1]))
            self._send(news, "application/json")
            if last:
                view.delivered()
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def _send(self, body: bytes, kind: str) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        log.debug(format, *args)


def watch(client: str) -> LiveView:
    """A live view for `brain play --watch`, announced, and opened where there is a screen."""
    view = LiveView(client)
    log.info("Watch at %s", view.url)
    has_screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if has_screen and sys.stderr.isatty():
        webbrowser.open(view.url)
    return view
