"""One episode on the server: its memory, its trace and its latest reply.

Each method changes the episode last, after all that can fail, so a refusal leaves it as it was.
"""

from typing import Any

from brain.core.action import Action
from brain.core.episode import Situation
from brain.core.model import Model
from brain.core.percept import Percept
from brain.core.policy import AnyPolicy, Decision, decide
from brain.core.schema import with_features
from brain.serving.models import Served
from brain.serving.protocol import (
    Message,
    RequestError,
    check_storable,
    count_in,
    name_in,
    wrong_field,
)
from brain.traces.line import action_fields, turn_fields, turn_from
from brain.traces.writer import EpisodeWriter, TraceWriter

_POLICY_FAULTS = (Exception, SystemExit)


class ServedEpisode:
    def __init__(
        self, opening: Message, run: str, served: Served, writer: TraceWriter | None
    ) -> None:
        self.run = run
        self.served = served
        self.next_step = 0
        self.last_heard = 0.0
        self.last_request: bytes | None = None
        self.last_reply: Message = {}
        self._policy = served.policy
        self._features = frozenset(served.profile.features)

        name, seed = name_in(opening, "episode"), count_in(opening, "seed", default=0)
        meta = opening.get("meta")
        if not isinstance(meta, dict | None):
            raise wrong_field(opening, "meta", "a map")
        check_storable(meta, "meta")
        group = None if opening.get("group") is None else name_in(opening, "group")
        self._trace = writer and EpisodeWriter(writer, name, meta, group, run)
        try:
            self._memory = self._policy.begin(seed)
        except _POLICY_FAULTS as error:
            raise _failure(error) from error
        # The latest step and the memory before it, since `taken` may still correct that step.
        self._latest: tuple[Any, Situation] | None = None

    def act(self, request: Message) -> Message:
        return self._answer(request["episode"], *self._enter(request), request.get("explain"))

    def act_plainly(self, name: str, percept: Percept) -> Message | None:
        """`act` on a percept that is checked already. None if it lacks a feature's exact name."""
        if not percept.keys() >= self._features:
            return None
        return self._answer(name, {"percept": percept}, Situation({**percept}), self._memory, False)

    def observe(self, request: Message) -> Message:
        line, seen, memory = self._enter(request)
        action = Action.of(request)
        after = self._advance(memory, seen, action)
        if self._trace:
            self._trace.write(self.next_step, {"by": "expert", **line, **action.to_data()})
        self._latest, self._memory = (memory, seen), after
        self.next_step += 1
        return {"episode": request["episode"], "step": self.next_step - 1}

    def replay(self, step: Message) -> None:
        """Move memory past a step that was played, and recorded, before a restart."""
        _, seen, memory = self._enter(step)
        action = None if step.get("action", "") is None else Action.of(step)
        self._latest, self._memory = (memory, seen), self._advance(memory, seen, action)
        self.next_step += 1
        self.last_request = None

    def end(self, request: Message) -> None:
        if "taken" in request and self._latest and self._trace:
            line = {"end": True, "taken": action_fields(taken_in(request))}
            self._trace.write(self.next_step, line)

    def _answer(
        self, name: object, line: Message, seen: Situation, memory: Any, explain: object
    ) -> Message:
        policy = self._policy
        try:
            decision = decide(policy, memory, seen)
            action = decision.action
            reply = {
                "episode": name,
                "step": self.next_step,
                "action": action.name,
                "params": action.params,
            }
            if explain:
                reply |= _explanation(policy, memory, seen, decision)
            after = policy.advance(memory, seen, action)
        except _POLICY_FAULTS as error:
            raise _failure(error) from error
        if self._trace:
            self._trace.write(self.next_step, {"by": "model", **line, **action.to_data()})
        self._latest, self._memory = (memory, seen), after
        self.next_step += 1
        return reply

    def _enter(self, request: Message) -> tuple[Message, Situation, Any]:
        """What the trace keeps of a request, the situation for the policy, and the memory there."""
        turn = turn_from(request)
        if turn.scene is not None:
            check_storable(turn.scene, "the scene")
        seen, line = turn.seen, turn_fields(turn)
        # A copy, so that a policy that scribbles on its percept does not change the trace.
        percept = {**with_features(seen.percept, self.served.profile.features)}
        seen = Situation(percept, seen.legal, seen.options)
        memory = self._memory
        if "taken" in request:
            taken = taken_in(request)
            if self._latest:
                memory, line["taken"] = self._advance(*self._latest, taken), action_fields(taken)
            elif taken:
                raise RequestError(
                    "bad_request", '"taken" tells of the step before, and step 0 has none. Omit it.'
                )
        return line, seen, memory

    def _advance(self, memory: Any, seen: Situation, taken: Action | None) -> Any:
        try:
            return self._policy.advance(memory, seen, taken)
        except _POLICY_FAULTS as error:
            raise _failure(error) from error


def taken_in(request: Message) -> Action | None:
    return None if request["taken"] is None else Action.of(request["taken"])


def _explanation(policy: AnyPolicy, memory: Any, seen: Situation, decision: Decision) -> Message:
    probabilities, reason = decision.probabilities, decision.reason
    if isinstance(policy, Model):
        probabilities = policy.weigh(memory, seen).probabilities
        reason = policy.reason(memory, seen)
    return {
        "probabilities": probabilities and {str(k): float(p) for k, p in probabilities.items()},
        "reason": None if reason is None else str(reason),
    }


def _failure(error: BaseException) -> RequestError:
    if isinstance(error, RequestError):
        return error
    return RequestError(
        "policy_failed", f"the policy failed: {type(error).__name__}: {error!s:.300}"
    )
