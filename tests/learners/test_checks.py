"""Every registered learner keeps every promise, and every check can fail."""

import sys
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import count

import pytest

import brain
from brain import Action, Decision, Explanation, plugins
from brain.core.model import legal_probabilities, likeliest
from brain.learners import checks
from brain.learners.checks import CHECKS, BrokenPromiseError, Trial, check_learner, heavy_imports

trial_of = cache(Trial)
IN_THIS_PROCESS = [
    each for each in CHECKS if each is not checks.serving_imports_no_training_library
]


@pytest.mark.parametrize("check", IN_THIS_PROCESS, ids=lambda check: check.__name__)
@pytest.mark.parametrize("learner", plugins.names("learner"))
def test_every_learner_keeps_every_promise(learner, check):
    check(trial_of(learner))


def test_no_learner_is_served_with_a_training_library():
    """In one new process for all of them, where the check would start one for each."""
    assert heavy_imports([trial_of(learner).model for learner in plugins.names("learner")]) == []


@pytest.mark.parametrize("learner", ["knn", "naive-bayes"])
def test_an_explanation_ends_with_the_parameters(learner):
    assert "Parameters of dash:" in trial_of(learner).model.explain().lines


_fits = count()


@dataclass(frozen=True)
class Flawed(brain.Learner):
    """Counts the actions, and has the flaw that its setting names."""

    suits = "Nothing."
    flaw: str = brain.setting("", "Which promise to break.")

    def fit(self, episodes, *, seed):
        steps = [step for episode in episodes for step in episode.steps]
        schema = brain.Dataset.of(episodes).schema
        actions = [step.action if self.flaw == "history" else step.lesson for step in steps]
        counts = Counter(action.name for action in actions if action)
        first = steps[0].seen.percept
        if self.flaw == "seed":
            counts["wait"] += next(_fits)
        if self.flaw == "key order":
            counts["wait"] += len(next(iter(first), ""))
        if self.flaw == "input":
            first["learned"] = True
        if {"one action": len(counts), "one step": len(steps)}.get(self.flaw) == 1:
            counts = {"other": 1}
        return FlawedModel(self.flaw, schema, dict(counts))

    def load(self, schema, data):
        if self.flaw == "imports":
            sys.modules.setdefault("pgmpy", sys)  # as good as importing it, and far quicker
        return FlawedModel(self.flaw, schema, data | ({"wait": 99} if self.flaw == "load" else {}))


class FlawedModel(brain.Model):
    def __init__(self, flaw, schema, counts):
        self.flaw, self.schema, self.counts = flaw, schema, counts

    @property
    def features(self):
        return () if self.flaw == "features" else super().features

    def begin(self, seed):
        self.shared = [0]
        return [0]

    def advance(self, memory, seen, taken):
        if self.flaw == "memory":
            memory[0] += 1
        self.shared[0] += 1
        return [memory[0] + 1, self.flaw == "nothing taken" and taken is None]

    def weigh(self, memory, seen):
        step = (self.shared if self.flaw == "shared" else memory)[0]
        scores = {name: n + step * (name == "wait") for name, n in self.counts.items()}
        if self.flaw == "features":
            scores["wait"] = len(seen.percept)
        if self.flaw == "legal" or (self.flaw == "options" and seen.options):
            seen = brain.Situation(seen.percept)
        shares = scores if self.flaw == "probabilities" else legal_probabilities(scores, seen)
        name = likeliest(shares)
        if (
            (self.flaw == "unobserved" and seen.percept["light"] is None)
            or (self.flaw == "unseen" and seen.percept["light"] == "blue")
            or memory[-1] is True
        ):
            name = "give up"
        params = () if self.flaw == "parameters" else self.schema.actions.get(name, ())
        return Decision(Action(name, dict.fromkeys(params, 1.0)), shares)

    def reason(self, memory, seen):
        return "" if self.flaw == "reason" else "It is the commonest action."

    def explain(self):
        return Explanation(() if self.flaw == "explain" else ("It counts actions.",))

    def to_data(self):
        return self.counts


@pytest.fixture
def flawed(tmp_path, monkeypatch, pytestconfig):
    """Registered as a plugin's package would be, for this process and those that it starts."""
    package = tmp_path / "flawed-1.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: flawed\nVersion: 1\n")
    (package / "entry_points.txt").write_text(f"[brain.learners]\nflawed = {__name__}:Flawed\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.chdir(pytestconfig.rootpath)
    monkeypatch.setattr(plugins, "_registered", cache(plugins._registered.__wrapped__))


FLAWS = {
    checks.same_seed_gives_same_model: "seed",
    checks.key_order_does_not_matter: "key order",
    checks.input_is_untouched: "input",
    checks.memory_is_untouched: "memory",
    checks.episodes_do_not_disturb_each_other: "shared",
    checks.loaded_model_decides_the_same: "load",
    checks.probabilities_sum_to_one: "probabilities",
    checks.parameters_are_finite: "parameters",
    checks.legal_is_honoured: "legal",
    checks.options_are_honoured: "options",
    checks.unobserved_features_get_an_answer: "unobserved",
    checks.unseen_values_get_an_answer: "unseen",
    checks.unlisted_features_are_not_needed: "features",
    checks.history_is_not_learned: "history",
    checks.nothing_taken_is_followed: "nothing taken",
    checks.one_action_is_enough: "one action",
    checks.one_step_is_enough: "one step",
    checks.decisions_have_reasons: "reason",
    checks.model_is_explained: "explain",
    checks.serving_imports_no_training_library: "imports",
}


def test_a_sound_plugin_passes(flawed):
    check_learner("flawed")


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
def test_each_check_fails_on_its_flaw(flawed, check):
    with pytest.raises(BrokenPromiseError) as raised:
        check(Trial("flawed", {"flaw": FLAWS[check]}))

    assert "cannot serve" not in str(raised.value)


def test_all_failures_are_listed_by_name(flawed):
    with pytest.raises(BrokenPromiseError, match=r"(?s)legal_is_honoured: it chose.*options_are"):
        check_learner("flawed", {"flaw": "legal"})
