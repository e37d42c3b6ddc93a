"""A web page that replays episodes, and marks where a model disagrees with them."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from markupsafe import Markup

from brain import plugins
from brain.core.action import Action
from brain.core.episode import Episode, Step
from brain.core.errors import SettingError, TraceError
from brain.core.model import AnyModel, Model
from brain.core.policy import AnyPolicy, replay
from brain.evaluation.agreement import Yardstick
from brain.evaluation.tally import Moves, weigher
from brain.reports.pages import as_json, embedded, render
from brain.runtime.agent import Profile
from brain.support.phrases import counted
from brain.support.progress import track
from brain.traces.line import step_fields
from brain.traces.matching import require_match

log = logging.getLogger(__name__)

MOST_EPISODES = 100
MOST_STEPS = 50_000
MOST_BYTES = 30 * 2**20


def replay_page(
    episodes: Iterable[Episode], model: AnyPolicy | None = None, title: str = ""
) -> str:
    """The page's HTML. It holds the first episodes, as many as a browser opens with ease."""
    episodes = [episode for episode in episodes if len(episode.steps)]
    if not episodes:
        raise TraceError("there are no steps to replay.")
    require_match(Profile.of(model), episodes)
    first = list(_as_many_as_fit(episodes))
    yardstick, has_many_files = _yardstick(first), len({each.source for each in first}) > 1
    shown, size, remembered = [], 0, set[str]()
    for episode in track(first, "Asking the model") if model else first:
        if size > MOST_BYTES:
            break
        steps = list(map(step_data, episode.steps))
        if model is not None:
            for fields, judged in zip(steps, _judgements(model, episode, yardstick), strict=True):
                fields["model"] = judged
                remembered.update(judged.get("memory", ()))
        shown.append((as_json(_about(episode, steps, has_many_files)).decode(), embedded(steps)))
        size += len(shown[-1][1])
    if len(shown) < len(episodes):
        log.warning(
            "the page holds the first %s of %s episodes. Choose others with --episode.",
            *(f"{len(shown):,}", f"{len(episodes):,}"),
        )
    return render(
        "replay.html",
        title=title or "Replay",
        episodes=shown,
        drawings=drawings_of(episode.meta.get("client") for episode in first),
        meanings=_meanings(model, remembered) if remembered and isinstance(model, Model) else {},
        judged=model is not None,
        live=False,
    )


def _as_many_as_fit(episodes: Sequence[Episode]) -> Iterator[Episode]:
    """With their steps made, since a reader's may be made on demand."""
    if len(episodes[0].steps) > MOST_STEPS:
        log.warning("the page holds only the first %s steps of the episode.", f"{MOST_STEPS:,}")
    steps = 0
    for episode in episodes[:MOST_EPISODES]:
        if steps and steps + len(episode.steps) > MOST_STEPS:
            return
        steps += len(episode.steps)
        yield replace(episode, steps=list(episode.steps[:MOST_STEPS]))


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


def _about(episode: Episode, steps: list[dict[str, Any]], with_file: bool) -> dict[str, Any]:
    """What the page needs before it parses the steps."""
    file = Path(episode.source).name
    name = episode.name and f"episode {episode.name:.60}"
    return {
        "name": episode.name,
        "file": file * with_file,
        "label": " · ".join(filter(None, [file * with_file, name, counted(len(steps), "step")])),
        "source": file,
        "group": episode.group,
        "meta": episode.meta,
        "differences": sum("differs" in step.get("model", ()) for step in steps),
    }


def _recorded(step: Step) -> Action | None:
    return step.expert or step.intended or step.action


def _yardstick(episodes: Sequence[Episode]) -> Yardstick:
    moves = Moves()
    for action in filter(None, (_recorded(step) for each in episodes for step in each.steps)):
        moves.add(action)
    return Yardstick(moves)


def _judgements(
    policy: AnyPolicy, episode: Episode, yardstick: Yardstick
) -> Iterator[dict[str, Any]]:
    """What the policy would do at each step, with its memory following the recorded actions."""
    weigh = weigher(policy)
    for step, memory in replay(policy, episode):
        decision = weigh(memory, step.seen)
        judgement = decision.action.to_data() | {"reason": decision.reason}
        if decision.probabilities:
            likeliest = sorted(decision.probabilities.items(), key=lambda item: -item[1])[:3]
            judgement["chances"] = [
                (name, round(float(p), 2)) for name, p in likeliest if p >= 0.005
            ]
        if isinstance(policy, Model):
            judgement["reason"] = policy.reason(memory, step.seen)
            judgement["memory"] = policy.remembered(memory, step.seen)
        if (recorded := _recorded(step)) and not yardstick.agree(recorded, decision.action):
            judgement["differs"] = True
        yield judgement


def _meanings(model: AnyModel, names: Iterable[str]) -> dict[str, str]:
    """What the explanation says after `name:` or `name =`, with any lines indented below it."""
    text = str(model.explain())
    found = {
        name: re.search(rf"(?m)^(?:\w+ )?{re.escape(name)}(?::| =)(.*(?:\n +.*)*)", text)
        for name in sorted(names)
    }
    return {name: " ".join(match[1].split()) for name, match in found.items() if match}
