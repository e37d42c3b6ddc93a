import json
import subprocess
import sys
from contextlib import ExitStack, closing, suppress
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
    page.wait_for_selector("#state:text-is('The game is over.')")


def test_play_watch_shows_the_whole_game_and_then_ends(visit):
    game = "play vacuum --expert zigzag --episodes 1 --steps 5 --watch --json"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", "brain", *game.split()], **pipes) as playing:
        page = visit(playing.stderr.readline().split()[-1])
        page.wait_for_selector("#position:text-is('step 4 of 4')")
        assert page.is_visible("#scene")
        assert json.loads(playing.communicate()[0])["steps"] == 5
    assert playing.returncode == 0


def played(view, *lengths):
    agent = ListenedAgent(LocalAgent(Reactive(lambda _: "go")), view)
    for length in lengths:
        with agent.episode() as episode:
            for n in range(length):
                episode.act({"x": n}, expert="stop" if n == 1 else "go")


def test_end_goes_to_the_latest_step_and_the_page_outlives_the_game(visit):
    with closing(LiveView("a", patience=120)) as view:
        played(view, 500, 3)
        page = visit(view.url)
        page.wait_for_selector("#episodes option >> nth=1", state="attached")
        page.keyboard.press("End")
        assert page.inner_text("#position") == "step 2 of 2"
        page.keyboard.press("ArrowLeft")
        assert (page.inner_text("#answer"), page.inner_text("#verdict")) == ("stop", "disagrees")
        view.show_outcome({"score": 7})
    page.wait_for_url("**episode=1&player=0&step=1")
    page.wait_for_selector("#outcome:text-is('score 7')")
    page.reload()
    page.wait_for_selector("#outcome:text-is('score 7')")
    assert page.inner_text("#position") == "step 1 of 2"


@pytest.mark.parametrize(
    ("error", "state"),
    [(KeyboardInterrupt(), "The game was stopped."), (ValueError("oh"), "The game failed: oh")],
)
def test_the_page_says_how_the_game_ended(visit, error, state):
    with suppress(type(error)), ExitStack() as held:
        view = held.enter_context(closing(LiveView("a", patience=120)))
        played(view, 1)
        page = visit(view.url)
        raise error
    page.wait_for_selector(f"#state:text-is('{state}')")


def test_only_its_own_address_is_served(view):
    assert get(view, view.path)[0] == 200
    assert get(view, "/")[0] == get(view, "/events?from=0")[0] == 404
    assert get(view, view.path, Host="elsewhere.invalid")[0] == 403


def test_a_full_view_lets_the_game_go_on(view, monkeypatch, caplog):
    monkeypatch.setattr(live_view, "MOST_BYTES", 1000)
    with ListenedAgent(LocalAgent(Reactive(lambda _: "go")), view).episode() as episode:
        assert [episode.act({"x": n}).name for n in range(100)] == ["go"] * 100
    news = json.loads(get(view, f"{view.path}events?from=0")[1])
    assert news["ending"]
    assert len(news["events"]) < 50
    assert "goes on without it" in caplog.text
