import csv
import io
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score

import brain
from brain import Action, Decision, Episode, Reactive, Situation, Step


def score(policy, steps):
    return brain.evaluate([Episode(steps)], model=policy, baselines=False).results[0]


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abcd")), min_size=1))
def test_measures_agree_with_scikit_learn(pairs):
    steps = [Step(Situation({"say": answer}), Action(truth)) for truth, answer in pairs]
    result = score(Reactive(lambda percept: percept["say"]), steps)
    truths, answers = zip(*pairs, strict=True)
    assert result.accuracy == pytest.approx(accuracy_score(truths, answers))
    expected = f1_score(truths, answers, labels=sorted(set(truths)), average="macro")
    assert result.macro_f1 == pytest.approx(expected)


def test_exact_needs_every_parameter_and_tags_break_results_down():
    lessons = [Action("turn", {"by": by}) for by in (40, 40.0009, 40.002)] + [Action("dash")]
    steps = [Step(Situation({}), each, tags={"kind": each.name}) for each in lessons]
    result = score(Reactive(lambda percept: ("turn", {"by": 40})), steps)
    assert (result.accuracy, result.exact) == (0.75, 0.5)
    by_kind = {name: (tag.accuracy, tag.support) for name, tag in result.per_tag["kind"].items()}
    assert by_kind == {"turn": (1, 3), "dash": (0, 1)}


def test_memory_is_fed_the_recorded_actions_and_only_lessons_count():
    class Repeat:
        def begin(self, seed):
            return Action("own")

        def choose(self, memory, seen):
            return Decision(memory)

        def advance(self, memory, seen, taken):
            return taken

    seen = Situation({})
    steps = [Step(seen, Action("a")), Step(seen, Action("b"), by="model"), Step(seen, Action("b"))]
    assert score(Repeat(), steps).confusion == {"a": {"own": 1}, "b": {"b": 1}}


@pytest.fixture
def traces(tmp_path):
    dice = random.Random(0)
    for name in "abc":
        xs = [dice.randrange(10) for _ in range(60)]
        steps = [{"percept": {"x": x}, "action": "=1+1" if x > 6 else "[/bold]"} for x in xs]
        (tmp_path / f"{name}.jsonl").write_text("".join(f"{json.dumps(s)}\n" for s in steps))
    return tmp_path


def test_a_sweep_comes_first_and_the_baselines_after(cli, traces):
    printed = cli("evaluate", traces, "--learner", "knn", "--set", "k=1,3", "--json").stdout
    results = json.loads(printed)["results"]
    assert [each["label"] for each in results] == ["knn k=1", "knn k=3", "majority", "tree"]
    assert results[0]["accuracy"] == 1 > results[2]["accuracy"]
    assert sum(each["support"] for each in results[0]["per_action"].values()) == 180


def test_a_users_names_stay_text_in_a_table_and_in_csv(cli, traces):
    assert "[/bold]" in cli("evaluate", traces, "--learner", "majority").stdout
    printed = cli("evaluate", traces, "--learner", "majority", "--csv").stdout
    cells = [cell for row in csv.reader(io.StringIO(printed)) for cell in row]
    assert "f1:=1+1" in cells
    assert not any(cell.startswith("=") for cell in cells)


def test_processes_give_the_same_figures(traces):
    def figures(jobs):
        evaluation = brain.evaluate(brain.read(traces), "random", baselines=False, jobs=jobs)
        return evaluation.results[0].confusion, evaluation.results[0].fold_accuracies

    assert figures(1) == figures(2)


def test_a_model_is_not_scored_on_traces_without_its_features(traces):
    model = brain.train(brain.read(traces), "knn")
    with pytest.raises(brain.SchemaError, match="uses x, which the traces never name"):
        score(model, [Step(Situation({"y": 1}), Action("go"))])


def test_traces_that_a_model_played_teach_nothing():
    episodes = [Episode([Step(Situation({}), Action("go"), by="model")])]
    for use in (brain.train, brain.evaluate):
        with pytest.raises(brain.TraceError, match="no expert's step"):
            use(episodes)


def test_a_setting_that_no_learner_has_is_named(cli, traces):
    refused = cli("evaluate", traces, "--learner", "knn", "--set", "depth=3", fails=True)
    assert "no chosen learner has a setting 'depth'" in refused.stderr


def coin_flips(seed, steps=100):
    dice = random.Random(seed)
    return Episode(
        [Step(Situation({"x": dice.random()}), Action(dice.choice("ab"))) for _ in range(steps)]
    )


def test_a_long_fold_weighs_more_than_a_short_one():
    def run(name, steps):
        return Episode([Step(Situation({}), Action(name))] * steps)

    episodes = [run("a", 17), *(run("b", 3) for _ in range(9))]
    (result,) = brain.evaluate(episodes, "majority", baselines=False, jobs=1).results
    assert result.accuracy == result.exact == result.agreement == 27 / 44
    assert result.per_action["b"].f1 == 2 * 27 / (27 + 44)
    assert sum(result.fold_accuracies) == 9


def test_copies_of_an_episode_share_a_fold_whatever_their_format(tmp_path):
    episodes = [coin_flips(seed) for seed in range(3)]
    brain.write(episodes, tmp_path / "all.jsonl")
    for number, episode in enumerate(episodes):
        brain.write([episode], tmp_path / f"{number}.csv")
    for copies in (brain.read(tmp_path), episodes[:1] * 2):
        evaluation = brain.evaluate(copies, "knn", settings={"k": 1}, baselines=False, jobs=1)
        assert evaluation.results[0].accuracy < 0.62


def test_short_episodes_that_recur_by_chance_are_no_copies():
    episodes = [Episode([Step(Situation({"light": x}), Action(x))]) for x in "rg" * 20]
    assert brain.evaluate(episodes, "naive-bayes", baselines=False, jobs=1).results[0].accuracy == 1


def test_a_saved_model_knows_the_steps_that_it_has_seen(tmp_path, caplog):
    brain.save(brain.train([coin_flips(0, 400), coin_flips(1)], "knn"), tmp_path / "a.brain")
    model = brain.load(tmp_path / "a.brain")
    assert not brain.evaluate([coin_flips(2)], model=model, baselines=False).seen_episodes
    assert "has seen" not in caplog.text
    continued = [coin_flips(0, 500), coin_flips(1), coin_flips(2)]
    assert brain.evaluate(continued, model=model, baselines=False).seen_episodes == 2
    assert "the model has seen these steps" in caplog.text


def test_each_kind_of_parameter_is_measured_beside_the_best_constant():
    def act(x, fire, gun):
        return Action("act", {"x": x, "fire": fire, "gun": gun})

    lessons = [act(0.0, True, "a"), act(1.0, True, "b"), act(2.0, True, "c"), act(9.0, False, "c")]
    steps = [Step(Situation({}), each) for each in [*lessons, Action("rest", {"for": 1})]]
    result = score(Reactive(lambda percept: act(0.0, False, "c")), steps)
    assert {key: (each.error, each.constant_error) for key, each in result.per_param.items()} == {
        "act.x": (3, 2.5),
        "act.fire": (0.75, 0.25),
        "act.gun": (0.5, 0.5),
        "rest.for": (None, 0),
    }
    assert (result.accuracy, result.agreement) == (0.8, 0)


class Copycat:
    def begin(self, seed):
        return Action("a")

    def choose(self, memory, seen):
        return Decision(memory)

    def advance(self, memory, seen, taken):
        return taken


def test_a_clone_that_copies_the_last_action_is_found_out():
    episodes = [
        Episode([Step(Situation({}), Action(name)) for name in names])
        for names in ("a" * 2 + "b" * 8, "a" * 10)
    ]
    (result,) = brain.evaluate(episodes, model=Copycat(), baselines=False).results
    assert (result.agreement, result.change_accuracy, result.self_fed_agreement) == (0.95, 0, 0.6)
    assert (result.episodes_repeated, result.episodes) == (1, 2)
