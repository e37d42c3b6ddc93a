from itertools import islice
from pathlib import Path

import pytest
from click.testing import CliRunner

import brain
from brain import Action, Decision, Episode, Reactive, Situation, Step
from brain.cli import record
from brain.reports import replay_page as module
from brain.reports.replay_page import replay_page
from tests.reports.pages.samples import IMAGE, SCRIPT, corridor, hostile

INKED = "c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean)"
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
    plot = page.locator("#percept canvas")
    first = plot.evaluate("canvas => canvas.toDataURL()")
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#position") == "step 1 of 19"
    assert (page.inner_text("#action"), page.inner_text("#percept")) == ("go", "place\n1")
    assert not page.is_visible("#scene")
    assert plot.evaluate("canvas => canvas.toDataURL()") != first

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


def steps_of(*percepts):
    return [Episode([Step(Situation.of(percept), Action("go")) for percept in percepts])]


def test_each_register_is_shown_at_every_step_with_its_meaning(replay):
    folder = Path(__file__).parents[2] / "learners/format_1"
    model, episodes = brain.load(folder / "auto.brain"), brain.read(folder / "auto.jsonl.gz")
    page, seen = replay(episodes[:1], model), set()
    for step, memory in islice(brain.replay(model, episodes[0]), 12):
        name, value = next(iter(model.remembered(memory, step.seen).items()))
        assert page.locator("#memory dt").first.text_content() == f"{name} {value}"
        seen.add(value)
        page.keyboard.press("ArrowRight")
    assert len(seen) > 1
    assert f"{name}: {page.locator('#memory dd').first.inner_text()}" in " ".join(
        str(model.explain()).split()
    )


def test_disagreements_are_counted_and_reached_in_every_episode(replay):
    episodes = [corridor(), corridor(), corridor(slips=(8, 16))]
    page = replay(episodes, brain.train([corridor(80)], "naive-bayes"))
    assert page.inner_text("#status") == "0 disagreements in 20 steps, and 2 in other episodes"
    assert page.locator("#episodes option").last.inner_text() == "20 steps · 2 disagreements"
    page.focus("#episodes")
    page.keyboard.press("d")
    assert (page.inner_text("#position"), page.inner_text("#verdict")) == (
        "step 8 of 19",
        "disagrees",
    )


def test_values_are_shown_as_recorded(replay):
    page = replay(steps_of({"lat": 45.4213, "gold": 12018.5}))
    assert page.locator("#percept b").all_inner_texts() == ["45.4213", "12018.5"]


def test_any_feature_can_be_found_and_lined_up_with_the_actions(replay):
    names = [f"a_sensor_with_a_very_long_name_{n}" for n in range(400)]
    page = replay(steps_of(dict.fromkeys(names, 0), dict.fromkeys(names, 1)))
    page.locator("#percept .track").nth(49).scroll_into_view_if_needed()
    assert page.locator("#actions").bounding_box()["y"] > 0
    page.fill("#search", "name_399")
    assert page.locator("#percept span").all_inner_texts() == [names[399]]
    plot, actions = (page.locator(f"{id} canvas").bounding_box() for id in ("#percept", "#actions"))
    assert (plot["x"], plot["width"]) == (actions["x"], actions["width"])
    assert page.locator("#percept canvas").evaluate(INKED)


def test_a_long_reason_is_whole_on_a_laptop(replay, tab):
    class Wordy(Reactive):
        def choose(self, memory, seen):
            return Decision(Action("go"), reason="place > 2 and " * 60)

    tab.set_viewport_size({"width": 1366, "height": 680})
    page = replay([corridor()], Wordy(None))
    reason, pane = (page.locator(part).bounding_box() for part in ("#reason", "aside"))
    assert reason["y"] + reason["height"] < pane["y"] + pane["height"]


def test_space_plays_after_a_click_and_the_place_outlives_a_reload(replay):
    page = replay([corridor(name="a"), corridor(5000, "b")])
    page.select_option("#episodes", index=1)
    page.click("#forward")
    page.keyboard.press("Space")
    assert page.inner_text("#play") == "Pause"
    page.fill("#slider", "7")
    page.wait_for_url("**step=7")
    page.reload()
    assert page.inner_text("#position") == "step 7 of 4999"


def test_plots_are_drawn_again_for_dark_mode(replay):
    page = replay([corridor()])
    picture = "document.querySelector('#percept canvas').toDataURL()"
    page.evaluate(f"window.light = {picture}")
    page.emulate_media(color_scheme="dark")
    page.wait_for_function(f"() => {picture} !== light")
    assert page.locator("#percept canvas").evaluate(INKED)


@pytest.mark.parametrize(
    "percept",
    [
        lambda n: {"me": {"x": n, "y": 0}, "foes": [{"x": 5, "y": 5}] * n},
        lambda n: {"ball_x": n, "ball_y": n},
        lambda n: {"at": [n, 1]},
        lambda n: {"map": [[n, 0, 0], [0, 1, 0], [0, 0, 2]]},
        lambda n: {"rows": ["###", ["#@.", "#.@"][n], "###"]},
    ],
    ids=["list of points", "columns", "pair", "grid", "lines of text"],
)
def test_points_and_grids_are_drawn_with_no_script(replay, percept):
    page = replay(steps_of(percept(0), percept(1)))
    first = page.evaluate(PICTURE, "scene")
    page.keyboard.press("End")
    assert page.is_visible("#scene")
    assert page.evaluate(PICTURE, "scene") != first


def recorded(game, tmp_path):
    CliRunner().invoke(
        record.command, [*game.split(), "-o", tmp_path / "t"], catch_exceptions=False
    )
    return brain.read(tmp_path / "t")


def test_a_board_is_one_timeline_and_is_legible_on_a_phone(replay, tab, tmp_path):
    episodes = recorded("bridge --expert simple --boards 2", tmp_path)
    tab.set_viewport_size({"width": 390, "height": 720})
    page = replay(episodes)
    assert page.locator("#episodes option").all_inner_texts() == ["Board 1", "Board 2"]
    calls = max((step.scene["calls"] for each in episodes[:4] for step in each.steps), key=len)
    shown = page.evaluate("player.steps.map(step => step.action)")
    assert shown[:-52] == calls.split()
    assert len(set(shown[-52:])) == 52
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    drawing, action = (page.locator(part).bounding_box() for part in ("#scene", "#action"))
    assert action["y"] < drawing["y"] < 300
    units = page.locator("#scene").evaluate("canvas => canvas.width / 2")
    assert 18 * drawing["width"] / units > 11  # the smallest letters, in pixels


def test_a_match_keeps_its_moment_for_another_player_and_marks_the_goals(replay):
    def player(team, times):
        scenes = [{"time": time, "score": [int(time > 6), 0]} for time in times]
        steps = [Step(Situation({}), Action("dash"), scene=scene) for scene in scenes]
        return Episode(steps, meta={"client": "soccer", "team": team, "number": 1})

    page = replay([player("Reds", range(10)), player("Blues", range(0, 10, 2))])
    assert page.locator("#episodes option").all_inner_texts() == ["Reds v Blues"]
    page.click("#marks :text-is('1:0')")
    assert page.inner_text("#position") == "step 7 of 9"
    page.select_option("#players", label="Blues 1")
    assert page.inner_text("#position") == "step 4 of 4"
