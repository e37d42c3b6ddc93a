"""What every case-based model does beyond the conformance checks."""

import subprocess
import sys

import pytest

import brain
from brain.learners.trial import demonstration
from tests.learners.cases.runs import answer, asking, episode

LEARNERS = ["knn", "tb", "n-ordered", "n-unordered", "weighted", "jaccard", "edit", "ib4", "sibl"]


@pytest.fixture(scope="module")
def models():
    return {name: brain.train([demonstration(0), demonstration(1)], name) for name in LEARNERS}


def test_a_reason_cites_the_nearest_cases():
    lights = episode({"gap": 1, "light": "red"}, "stop", {"gap": None, "light": "green"}, "go")
    model = brain.train([lights, lights], "knn", {"k": 3, "compare": "absolute"})

    assert model.reason(*asking(model, {"gap": 2, "light": "red"})) == (
        "stop has 100% of the vote of 4 cases. Nearest: "
        "stop at step 0 of episode 1 and 1 more like it (similarity 0.750, gap=1, light=red); "
        "go at step 1 of episode 1 and 1 more like it "
        "(similarity 0.000, gap not observed, light=green)."
    )


def test_a_reason_gives_the_past_that_told_the_cases_apart():
    model = brain.train([episode(0, "arm", 1, "fire"), episode(0, "rest", 1, "hold")], "tb")

    assert model.reason(*asking(model, 0, "arm", 1)) == (
        "fire has 100% of the vote of 1 case still alike 1 element back. "
        "Nearest: fire at step 1 of episode 1 (similarity 1.000, x=1, after arm)."
    )


def test_explain_gives_the_method_the_cases_and_the_features():
    steps = episode({"gap": 1, "t": 0}, "stop", {"gap": 3, "t": 1}, "go", {"gap": 9, "t": 2}, "go")

    assert brain.train([steps], "knn", {"weights": "t:0"}).explain().lines == (
        "The 5 cases with the most similar percept vote.",
        "Cases: 3. A typical one for each action:",
        "  2 like go at step 1 of episode 1 (gap=3)",
        "  1 like stop at step 0 of episode 1 (gap=1)",
        "Features:",
        "  gap: weight 1, half as similar 4 apart",
        "  t: ignored",
    )


def test_the_nearest_legal_case_answers_however_far_it_is():
    steps = episode(*[1, "near"] * 9, 5, "middle", 9, "far")

    assert answer(brain.train([steps], "knn", {"k": 1}), 1, legal=["far", "middle"]) == "middle"


@pytest.mark.parametrize("name", LEARNERS)
def test_memory_stops_growing(models, name):
    sizes = [len(memory) for _, memory in brain.replay(models[name], demonstration(2, steps=130))]

    assert sizes[-1] == sizes[110] == max(sizes)


def test_backtracking_ends_where_runs_never_part():
    """A recursion would go as deep as these runs are long."""
    runs = [episode(*[0, "wait"] * 3000, 1, last) for last in ("left", "right", "right")]
    model = brain.train(runs, "tb", {"window": 10_000})

    assert answer(model, *[0, "wait"] * 3000, 1) == "right"


def test_no_decision_waits_for_the_compiler(models, tmp_path):
    for name, model in models.items():
        brain.save(model, tmp_path / name)
    script = """if True:
        import sys, brain
        from numba.core import event
        from brain.learners.trial import demonstration
        for path in sys.argv[1:]:
            model = brain.load(path)
            with event.install_recorder("numba:compiler_lock") as compiling:
                for step, memory in brain.replay(model, demonstration(5)):
                    model.choose(memory, step.seen)
                    model.reason(memory, brain.Situation(step.seen.percept, ("dash",)))
            print(len(compiling.buffer))
    """
    command = [sys.executable, "-c", script, *LEARNERS]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)

    assert done.stdout.split() == ["0"] * len(LEARNERS)
