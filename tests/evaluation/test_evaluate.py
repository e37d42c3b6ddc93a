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
