"""Stored models open in every later version. Never write these samples again.

Beside each is an episode that it played, with its probabilities as the scenes.
"""

from pathlib import Path

import pytest

import brain
from brain import plugins
from brain.storage.modelfile import VERSION

SAMPLES = sorted(Path(__file__).parent.glob("format_*/*.brain"))


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_stored_model_decides_as_it_did(path):
    model, (played,) = brain.load(path), brain.read(path.with_suffix(".jsonl.gz"))
    for step, memory in brain.replay(model, played):
        action = model.choose(memory, step.seen).action
        assert action.name == step.action.name
        assert action.params == pytest.approx(step.action.params)
        assert model.weigh(memory, step.seen).probabilities == pytest.approx(step.scene, abs=1e-4)
    assert model.explain().lines


def test_every_learner_has_a_sample_of_the_present_format():
    present = {path.stem for path in SAMPLES if path.parent.name == f"format_{VERSION}"}
    assert set(plugins.names("learner")) <= present
