import json
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection

import pytest

from brain import Action, ListenedAgent, LocalAgent, Reactive
from brain.reports import live_view
from brain.reports.live_view import LiveView
from tests.reports.pages.samples import SCRIPT


def get(view, path, **headers):
    with closing(HTTPConnection("127.0.0.1", view.port)) as connection:
        connection.request("GET", path, headers=headers)
        reply = connection.getresponse()
        return reply.status, reply.read()


@pytest.fixture
def view():
    with closing(LiveView("unknown", patience=0)) as opened:
        yield opened


def test_steps_appear_as_they_are_played(visit):
    agent = ListenedAgent(
        LocalAgent(Reactive(lambda _: SCRIPT)), view := LiveView("a", patience=120)
    )
    with agent, agent.episode() as episode:
        page = visit(view.url)
        episode.act({"x": 1})
        page.wait_for_selector("#position:text-is('step 0 of 0')")
        assert page.text_content("#action") == SCRIPT
        episode.act({"x": 2})
        episode.took(Action("slip"))
        page.wait_for_selector("#action:text-is('slip')")
        assert page.text_content("#remarks") == f"it chose {SCRIPT}"
    page.wait_for_selector("#status:text-is('The game is over.')")


def test_play_watch_shows_the_whole_game_and_then_ends(visit):
    game = "play vacuum --expert zigzag --episodes 1 --steps 5 --watch --json"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", "brain", *game.split()], **pipes) as playing:
        page = visit(playing.stderr.readline().split()[-1])
        page.wait_for_selector("#position:text-is('step 4 of 4')")
        assert page.is_visible("#scene")
        assert json.loads(playing.communicate()[0])["steps"] == 5
    assert playing.returncode == 0


def test_only_its_own_address_is_served(view):
    assert get(view, view.path)[0] == 200
    assert get(view, "/")[0] == get(view, "/events?from=0")[0] == 404
    assert get(view, view.path, Host="elsewhere.invalid")[0] == 403


def test_a_full_view_lets_the_game_go_on(view, monkeypatch, caplog):
    monkeypatch.setattr(live_view, "MOST_BYTES", 1000)
    with ListenedAgent(LocalAgent(Reactive(lambda _: "go")), view).episode() as episode:
        assert [episode.act({"x": n}).name for n in range(100)] == ["go"] * 100
    news = json.loads(get(view, f"{view.path}events?from=0")[1])
    assert news["over"]
    assert len(news["events"]) < 50
    assert "goes on without it" in caplog.text
