"""Learning from observation: read an expert's traces, train a clone, and serve it.

    import brain

    model = brain.train(brain.read("traces"))
    brain.save(model, "clone.brain")

Each name is imported on first use, so that a command pays only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from brain.core.action import Action
    from brain.core.episode import Episode, Meta, Situation, Step
    from brain.core.errors import (
        BrainError,
        ModelError,
        PolicyError,
        SchemaError,
        SettingError,
        TraceError,
    )
    from brain.core.explanation import Explanation
    from brain.core.model import Learner, Model, legal_probabilities
    from brain.core.percept import Percept, Value, flatten
    from brain.core.policy import AnyPolicy, Decision, Policy, Reactive, chance, replay
    from brain.core.schema import Schema
    from brain.core.settings import setting
    from brain.evaluation.evaluate import evaluate
    from brain.export.source import export_source
    from brain.learners.checks import check_learner
    from brain.learners.parameters import Parameters
    from brain.ml.dataset import Dataset
    from brain.playing.checks import check_world
    from brain.playing.comparison import compare
    from brain.playing.corrections import CorrectedAgent, correct
    from brain.playing.experts import open_expert
    from brain.runtime.agent import Agent, LiveEpisode, Profile, StopPlaying, Turn
    from brain.runtime.client import Client, Options, Outcome, require_fit
    from brain.runtime.listening import ListenedAgent
    from brain.runtime.local import LocalAgent
    from brain.runtime.sources import open_policy
    from brain.runtime.world import World, WorldClient
    from brain.server import Server, serve
    from brain.serving.caller import RemoteAgent, connect
    from brain.serving.link import NoAnswerError
    from brain.serving.protocol import Limits, RequestError
    from brain.storage.modelfile import load, save
    from brain.support.compiled import compiled
    from brain.support.progress import track
    from brain.traces.reader import Reader, read_bytes
    from brain.traces.reading import read
    from brain.traces.saving import write
    from brain.traces.writer import TraceWriter
    from brain.training import train

__version__ = "0.1.0"

_HOMES = {
    "core.action": ["Action"],
    "runtime.agent": ["Agent", "LiveEpisode", "Profile", "StopPlaying", "Turn"],
    "runtime.client": ["Client", "Options", "Outcome", "require_fit"],
    "core.episode": ["Episode", "Meta", "Situation", "Step"],
    "core.errors": [
        "BrainError",
        "ModelError",
        "PolicyError",
        "SchemaError",
        "SettingError",
        "TraceError",
    ],
    "evaluation.evaluate": ["evaluate"],
    "core.explanation": ["Explanation"],
    "export.source": ["export_source"],
    "learners.checks": ["check_learner"],
    "ml.dataset": ["Dataset"],
    "learners.parameters": ["Parameters"],
    "runtime.local": ["LocalAgent"],
    "runtime.listening": ["ListenedAgent"],
    "core.model": ["Learner", "Model", "legal_probabilities"],
    "storage.modelfile": ["load", "save"],
    "core.percept": ["Percept", "Value", "flatten"],
    "playing.checks": ["check_world"],
    "playing.comparison": ["compare"],
    "playing.corrections": ["CorrectedAgent", "correct"],
    "playing.experts": ["open_expert"],
    "core.policy": ["AnyPolicy", "Decision", "Policy", "Reactive", "chance", "replay"],
    "support.compiled": ["compiled"],
    "support.progress": ["track"],
    "core.schema": ["Schema"],
    "server": ["Server", "serve"],
    "serving.caller": ["RemoteAgent", "connect"],
    "serving.link": ["NoAnswerError"],
    "serving.protocol": ["Limits", "RequestError"],
    "core.settings": ["setting"],
    "runtime.sources": ["open_policy"],
    "traces.reader": ["Reader", "read_bytes"],
    "traces.reading": ["read"],
    "traces.saving": ["write"],
    "traces.writer": ["TraceWriter"],
    "training": ["train"],
    "runtime.world": ["World", "WorldClient"],
}

__all__ = [
    "Action",
    "Agent",
    "AnyPolicy",
    "BrainError",
    "Client",
    "CorrectedAgent",
    "Dataset",
    "Decision",
    "Episode",
    "Explanation",
    "Learner",
    "Limits",
    "ListenedAgent",
    "LiveEpisode",
    "LocalAgent",
    "Meta",
    "Model",
    "ModelError",
    "NoAnswerError",
    "Options",
    "Outcome",
    "Parameters",
    "Percept",
    "Policy",
    "PolicyError",
    "Profile",
    "Reactive",
    "Reader",
    "RemoteAgent",
    "RequestError",
    "Schema",
    "SchemaError",
    "Server",
    "SettingError",
    "Situation",
    "Step",
    "StopPlaying",
    "TraceError",
    "TraceWriter",
    "Turn",
    "Value",
    "World",
    "WorldClient",
    "chance",
    "check_learner",
    "check_world",
    "compare",
    "compiled",
    "connect",
    "correct",
    "evaluate",
    "export_source",
    "flatten",
    "legal_probabilities",
    "load",
    "open_expert",
    "open_policy",
    "read",
    "read_bytes",
    "replay",
    "require_fit",
    "save",
    "serve",
    "setting",
    "track",
    "train",
    "write",
]

if not TYPE_CHECKING:  # so that a type checker still reports a misspelt name

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(import_module(f"brain.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'brain' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
