"""A spreadsheet and a live client's recordings of one game train together."""

import pandas as pd
import pytest

import brain


def rule(depth, bite, weather):
    return "Reel in" if bite else "Row" if depth < 3 and weather != "Rain" else "Wait"


CASES = [(n * 37 % 100 / 10, n % 5 == 0, ["Sun", "Rain"][n % 3 == 0]) for n in range(200)]


@pytest.fixture
def sheet(tmp_path):
    rows = [
        f"{n},{depth},{'Yes' if bite else 'No'},{weather},{rule(depth, bite, weather)}"
        for n, (depth, bite, weather) in enumerate(CASES)
    ]
    (tmp_path / "fish.csv").write_text("\n".join(["Time,Depth,Bite,Weather,Action", *rows]))
    return tmp_path / "fish.csv"


@pytest.fixture
def model(sheet):
    return brain.train(brain.read(sheet, options={"ignore": "time"}))


def percept(depth, bite, weather):
    return {"depth": depth, "bite": bite, "weather": weather.lower()}


def test_recordings_in_a_clients_own_spelling_add_to_the_table(sheet, model, tmp_path, caplog):
    server = brain.Server(model, bind=0, record=tmp_path / "out")
    with server, brain.connect(server.address) as agent, agent.episode() as live:
        for case in CASES[:30]:
            assert live.act(percept(*case)).name == rule(*case)
            live.observe(percept(*case), rule(*case).lower())
        with pytest.raises(brain.RequestError, match="learned it as a number"):
            live.act(percept("2.5 m", False, "sun"))

    retrained = brain.train(brain.read(sheet, tmp_path / "out", options={"ignore": "time"}))
    assert retrained.schema == model.schema
    assert retrained.schema.features[1] == brain.core.schema.Feature("Depth", "number")
    with pytest.raises(brain.SettingError, match="'tide'"):
        brain.read(sheet, tmp_path / "out", options={"ignore": "tide"})


def test_a_replay_forgives_the_spellings_that_live_play_does(model):
    steps = [brain.Step(brain.Situation(percept(*c)), brain.Action(rule(*c))) for c in CASES]
    for step, memory in brain.replay(model, brain.Episode(steps)):
        assert model.weigh(memory, step.seen).action == step.action


def test_a_row_of_a_data_frame_is_a_percept(model):
    row = pd.DataFrame([percept(1.5, False, "sun")]).iloc[0]
    assert brain.LocalAgent(model).episode().act(row).name == "Row"


def test_legal_names_in_another_letter_case_are_refused_and_not_guessed_among(model):
    with pytest.raises(brain.SchemaError, match="spells 'Wait'"):
        brain.LocalAgent(model).episode().act(percept(*CASES[0]), legal=["wait", "row"])


def test_a_files_name_in_place_of_its_contents_is_explained(sheet):
    with pytest.raises(brain.TraceError, match=r"brain\.read"):
        brain.train(str(sheet))
    with pytest.raises(brain.PolicyError, match=r"brain\.load"):
        brain.evaluate(brain.read(sheet), model="fish.brain")
