import pytest
from click.testing import CliRunner

import brain
from brain import Action, Episode, Reactive, Situation, Step
from brain.cli import record
from brain.reports import replay_page as module
from brain.reports.replay_page import replay_page
from tests.reports.pages.samples import IMAGE, SCRIPT, corridor, hostile

PICTURE = "id => document.getElementById(id).toDataURL()"


@pytest.fixture
def replay(visit, tmp_path):
    def open_replay(*arguments):
        (tmp_path / "replay.html").write_text(replay_page(*arguments), encoding="utf-8")
        return visit(tmp_path / "replay.html")

    return open_replay


@pytest.mark.parametrize(
    "game",
    [
        "soccer --expert krislet --matches 1 --cycles 60",
        "vacuum --expert zigzag --episodes 1 --steps 9",
        "obstacle --expert toggle --episodes 1 --steps 9",
        "gym --expert cartpole --episodes 1 --steps 9",
        "bridge --expert simple --boards 1",
    ],
    ids=lambda game: game.split()[0],
)
def test_each_client_draws_its_game(replay, tmp_path, game):
    done = CliRunner().invoke(record.command, [*game.split(), "-o", tmp_path / "traces"])
    assert done.exit_code == 0, done.output
    page = replay(brain.read(tmp_path / "traces"))
    first = page.evaluate(PICTURE, "scene")
    page.keyboard.press("End")
    assert page.is_visible("#scene")
    assert page.evaluate(PICTURE, "scene") != first


def test_any_other_game_gets_plots_and_the_controls_work(replay):
    page = replay([corridor(name="a"), corridor(6000, "b")])
    first = page.evaluate(PICTURE, "plots")
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#position") == "step 1 of 19"
    assert (page.inner_text("#action"), page.inner_text("#percept")) == ("go", "place\t1")
    assert page.is_visible("#plots")
    assert page.evaluate(PICTURE, "plots") != first

    page.select_option("#episodes", index=1)
    page.fill("#slider", "5996")
    assert page.inner_text("#action") == "wait"
    page.click("#play")
    page.wait_for_selector("#position:text-is('step 5999 of 5999')")
    page.wait_for_selector("#play:text-is('Play')")


def test_disagreements_are_marked_with_the_models_reason(replay):
    model = brain.train([corridor(80)], "naive-bayes")
    episode = corridor(slips=(8, 16))
    page = replay([episode], model)
    assert page.inner_text("#status") == "2 disagreements in 20 steps"
    assert page.inner_text("#verdict") == "agrees"
    for place in (8, 16, 8):
        page.keyboard.press("d")
        assert page.inner_text("#position") == f"step {place} of 19"
    texts = [page.inner_text(part) for part in ("#action", "#answer", "#verdict")]
    assert texts == ["go", "wait", "disagrees"]
    assert page.text_content("#reason") == model.reason(model.begin(0), episode.steps[8].seen)


def test_a_parameter_disagrees_only_when_it_is_far_off():
    steps = [Step(Situation({"n": n}), Action("turn", {"by": n})) for n in (0, 50, 100)]
    policy = Reactive(lambda percept: ("turn", {"by": {0: 5, 50: 80, 100: 100}[percept["n"]]}))
    assert replay_page([Episode(steps)], policy).count('"differs":true') == 1


def test_a_users_text_stays_text(replay):
    episodes = [hostile(IMAGE), hostile(SCRIPT)]
    page = replay(episodes, brain.train(episodes, "naive-bayes"), SCRIPT)
    assert page.title() == page.text_content("h1") == SCRIPT
    assert page.text_content("#action") == "=1+1"
    assert page.text_content("#percept") == SCRIPT + IMAGE
    assert IMAGE in page.text_content("#episodes")


def test_a_page_holds_only_what_a_browser_opens_with_ease(monkeypatch, caplog):
    monkeypatch.setattr(module, "MOST_STEPS", 50)
    assert replay_page([corridor()] * 5).count('class="episode"') == 2
    assert "the first 2 of 5 episodes" in caplog.text


@pytest.mark.parametrize(
    ("percept", "action", "message"),
    [({"x": 1}, "go", "uses place, which the traces never"), ({"Place": 1}, 7, "actions are 7")],
)
def test_a_model_of_another_game_is_refused(percept, action, message):
    model = brain.train([corridor(80)], "naive-bayes")
    with pytest.raises(brain.SchemaError, match=message):
        replay_page([Episode([Step(Situation(percept), Action(action))])], model)
