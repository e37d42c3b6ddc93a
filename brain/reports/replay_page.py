"""A web page that replays episodes, and marks where a model disagrees with them."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from markupsafe import Markup

from brain import plugins
from brain.core.action import EXACT_WITHIN, Action
from brain.core.episode import Episode, Step
from brain.core.errors import SettingError, TraceError
from brain.core.model import Model
from brain.core.policy import AnyPolicy, decide, replay
from brain.reports.pages import embedded, render
from brain.runtime.agent import Profile
from brain.support.phrases import counted
from brain.support.progress import track
from brain.traces.line import step_fields
from brain.traces.matching import require_match

log = logging.getLogger(__name__)

MOST_EPISODES = 100
MOST_STEPS = 50_000
MOST_BYTES = 30 * 2**20
PARAMETER_TOLERANCE = 0.1
"""The share of a parameter's range in the episode by which two actions may differ and agree."""


def replay_page(
    episodes: Iterable[Episode], model: AnyPolicy | None = None, title: str = ""
) -> str:
    """The page's HTML. It holds the first episodes, as many as a browser opens with ease."""
    episodes = [episode for episode in episodes if len(episode.steps)]
    if not episodes:
        raise TraceError("there are no steps to replay.")
    require_match(Profile.of(model), episodes)
    shown = list(_as_many_as_fit(episodes, model))
    if len(shown) < len(episodes):
        log.warning(
            "the page holds the first %s of %s episodes. Choose others with --episode.",
            *(f"{len(shown):,}", f"{len(episodes):,}"),
        )
    episodes = episodes[: len(shown)]
    return render(
        "replay.html",
        title=title or "Replay",
        episodes=list(zip(_labels(episodes), shown, strict=True)),
        drawings=drawings_of(episode.meta.get("client") for episode in episodes),
        judged=model is not None,
        live=False,
    )


def _as_many_as_fit(episodes: Sequence[Episode], model: AnyPolicy | None) -> Iterator[Markup]:
    steps = size = 0
    for episode in episodes[:MOST_EPISODES]:
        if steps and (steps + len(episode.steps) > MOST_STEPS or size > MOST_BYTES):
            return
        json = embedded(_episode_data(episode, model))
        steps, size = steps + len(episode.steps), size + len(json)
        yield json


def drawings_of(clients: Iterable[object]) -> dict[str, Markup]:
    """The script of each installed client that has one. A trace itself never supplies code."""
    scripts = {}
    for name in dict.fromkeys(client for client in clients if isinstance(client, str)):
        try:
            drawing = plugins.load("client", name).drawing
        except SettingError:
            continue
        if drawing is not None:
            script = drawing.read_text(encoding="utf-8")
            scripts[name] = Markup(re.sub(r"(?i)<(?=/script|!--)", r"\\x3c", script))
    return scripts


def step_data(step: Step) -> dict[str, Any]:
    """A trace line's keys, but for `options`, which are large and never drawn."""
    fields = step_fields(step)
    fields.pop("options", None)
    return fields


def _labels(episodes: Sequence[Episode]) -> Iterator[str]:
    has_many_files = len({episode.source for episode in episodes}) > 1
    for episode in episodes:
        file = Path(episode.source).name if has_many_files else ""
        name = episode.name and f"episode {episode.name:.60}"
        yield " · ".join(filter(None, [file, name, counted(len(episode.steps), "step")]))


def _episode_data(episode: Episode, model: AnyPolicy | None) -> dict[str, Any]:
    if len(episode.steps) > MOST_STEPS:
        log.warning("the page holds only the first %s steps of the episode.", f"{MOST_STEPS:,}")
    steps = list(episode.steps[:MOST_STEPS])
    data = list(map(step_data, steps))
    if model is not None:
        for fields, judgement in zip(data, _judgements(model, steps), strict=True):
            fields["model"] = judgement
    return {"meta": episode.meta, "steps": data}


def _judgements(policy: AnyPolicy, steps: Sequence[Step]) -> Iterator[dict[str, Any]]:
    """What the policy would do at each step, with its memory following the recorded actions."""
    spans = _parameter_spans(steps)
    model = policy if isinstance(policy, Model) else None
    for step, memory in track(replay(policy, Episode(steps)), "Asking the model", len(steps)):
        seen = step.seen
        decision = model.weigh(memory, seen) if model else decide(policy, memory, seen)
        judgement = decision.action.to_data()
        if decision.probabilities:
            likeliest = sorted(decision.probabilities.items(), key=lambda item: -item[1])[:3]
            judgement["chances"] = [
                (name, round(float(p), 2)) for name, p in likeliest if p >= 0.005
            ]
        judgement["reason"] = model.reason(memory, seen) if model else decision.reason
        recorded = step.expert or step.intended or step.action
        if recorded and _differ(recorded, decision.action, spans):
            judgement["differs"] = True
        yield judgement


def _parameter_spans(steps: Sequence[Step]) -> dict[tuple[str, str], float]:
    values: dict[tuple[str, str], list[float]] = {}
    for action in filter(None, (step.action for step in steps)):
        for key, value in action.params.items():
            values.setdefault((action.name, key), []).append(value)
    return {key: max(seen) - min(seen) or abs(seen[0]) for key, seen in values.items()}


def _differ(recorded: Action, answer: Action, spans: dict[tuple[str, str], float]) -> bool:
    return recorded.name != answer.name or any(
        abs(value - answer.params.get(key, 0.0))
        > PARAMETER_TOLERANCE * spans.get((recorded.name, key), abs(value)) + EXACT_WITHIN
        for key, value in recorded.params.items()
    )
