import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, nullcontext
from unittest.mock import Mock

import numpy as np
import pytest
import zmq

import brain
from benchmarks.serving.faults import Game, check, play
from benchmarks.serving.harness import ANY_PORT, reserved_address
from benchmarks.serving.tally import SOURCE, Tally
from brain.server import Server
from brain.serving import link
from brain.serving.link import NoAnswerError
from brain.serving.models import Models
from brain.serving.protocol import Limits, RequestError
from brain.serving.service import Service

LOCAL = brain.LocalAgent(Tally())


@pytest.fixture
def restart(stack, tmp_path):
    """Stop the server if there is one, start another at the same address, and return that."""
    address, current = stack.enter_context(reserved_address()), stack.enter_context(ExitStack())

    def restart(model=Tally(), **options):  # noqa: B008
        current.close()
        return current.enter_context(
            Server(model, bind=address, record=tmp_path, **options)
        ).address

    return restart


def test_it_says_plainly_when_nothing_listens():
    with reserved_address() as address, pytest.raises(NoAnswerError, match="nothing is listening"):
        brain.connect(address, timeout=0.1)


def test_it_knows_the_model_that_it_names(serve, clone):
    model = clone()
    address = serve({"first": Tally(), "second": model})
    with brain.connect(address, model="second", explain=True) as agent:
        assert agent.profile == brain.Profile.of(model)
        decision = agent.episode().decide(brain.Turn(brain.Situation({"x": 9})))
        assert decision.probabilities["right"] > 0.9
        assert decision.reason
    with pytest.raises(RequestError, match="Choose from first, second"):
        brain.connect(address, model="third")


def test_22_threads_share_one_agent(serve):
    with brain.connect(serve()) as agent, ThreadPoolExecutor(22) as pool:
        games = list(pool.map(lambda seed: play(agent, Game(seed, ""), 20), range(22)))
        assert agent.stats()["episodes"]["live"] == 0
    assert games == [play(LOCAL, Game(seed, ""), 20) for seed in range(22)]


def test_a_long_episode_and_its_pending_taken_outlive_restarts(restart, tmp_path):
    small = Limits(message_bytes=2000)
    with brain.connect(restart(limits=small)) as agent:
        remote, local = agent.episode(seed=4, meta={"map": "hall"}), LOCAL.episode(seed=4)
        for step in range(300):
            if step % 100 == 99:
                remote.took(None), local.took(None)
                restart(limits=small)
            assert remote.act({"x": step}, scene=np.arange(2)) == local.act({"x": step})
        remote.took(brain.Action("last"))
        restart(limits=small)
        remote.end()
    (episode,) = brain.read(tmp_path)
    assert [step.seen.percept["x"] for step in episode.steps] == list(range(300))
    assert [n for n, step in enumerate(episode.steps) if step.action is None] == [98, 198, 298]
    assert (episode.steps[-1].action.name, episode.meta) == ("last", {"map": "hall"})


@pytest.mark.parametrize("corrected", [False, True])
def test_many_episodes_wait_only_once_for_a_server_that_has_gone(monkeypatch, corrected):
    with reserved_address() as address:
        with Server(Tally(), bind=address):
            agent = brain.connect(address)
            episodes = [agent.episode() for _ in range(16)]
            agent.act_many(episodes, [{"x": 1}] * 16)
        monkeypatch.setattr(link, "_exchange", exchange := Mock(wraps=link._exchange))
        for episode in episodes:
            episode.timeout = 0.1
            if corrected:
                episode.took(None)
            with pytest.raises(NoAnswerError) if corrected else nullcontext():
                episode.end()
        agent.close()
    assert exchange.call_count == 1


def forgetful_server(socket, models, folder, stopped):
    """Restarts between any two messages, or after a message and before its reply."""
    chance, service = random.Random(0), None
    with ExitStack() as writers:
        while not stopped.is_set():
            if socket.poll(20):
                request, reply = socket.recv(), None
                while reply is None or chance.random() < 0.05:
                    if reply or not service or chance.random() < 0.1:
                        writer = writers.enter_context(closing(brain.TraceWriter(folder)))
                        service = Service(Models(models), writer, Limits(message_bytes=1000))
                    reply = service.answer(request, 0)
                socket.send(reply)


def test_a_restart_at_any_point_of_a_step_or_a_restore_changes_nothing(tmp_path):
    models, stopped = {"other": lambda percept: "other", "tally": Tally()}, threading.Event()
    with zmq.Context.instance().socket(zmq.REP) as socket, ThreadPoolExecutor(1) as pool:
        socket.bind(ANY_PORT)
        address = socket.last_endpoint.decode()
        pool.submit(forgetful_server, socket, models, tmp_path, stopped)
        try:
            with brain.connect(address, model="tally") as agent:
                games = [play(agent, Game(seed, "tally"), 30) for seed in range(20)]
        finally:
            stopped.set()
    assert "no step lost" in check(games, {"tally": SOURCE}, tmp_path)


def test_a_restart_on_another_model_is_an_error(restart, clone):
    with brain.connect(restart(clone())) as agent:
        episode = agent.episode()
        episode.act({"x": 1})
        restart(clone("other"))
        with pytest.raises(RequestError) as raised:
            episode.act({"x": 1})
        assert raised.value.code == "model_changed"
        restart(clone())
        assert episode.act({"x": 1}).name == "left"


def test_an_expired_episode_goes_on_with_its_memory(serve):
    with brain.connect(serve(limits=Limits(idle_seconds=0.05))) as agent:
        remote, local = agent.episode(), LOCAL.episode()
        assert remote.act({"x": 1}) == local.act({"x": 1})
        while agent.stats()["episodes"]["live"]:
            time.sleep(0.02)
        assert remote.act({"x": 2}) == local.act({"x": 2})


class Stalling(Tally):
    def __init__(self):
        self.released = threading.Event()

    def choose(self, memory, seen):
        if seen.percept["x"] == "stall":
            self.released.wait()
        return super().choose(memory, seen)


@pytest.mark.parametrize("then", ["ask again", "move on", "took"])
def test_a_late_answer_is_never_taken_for_the_next(serve, then):
    policy = Stalling()
    with brain.connect(serve(policy)) as agent:
        remote, local = agent.episode(), LOCAL.episode()
        assert remote.act({"x": 1}) == local.act({"x": 1})
        remote.timeout = 0.05
        with pytest.raises(NoAnswerError, match="did not answer"):
            remote.act({"x": "stall"})
        remote.timeout = 60
        policy.released.set()
        late = local.act({"x": "stall"})
        if then == "ask again":
            assert remote.act({"x": "stall"}) == late
        elif then == "move on":
            local.took(None)
        else:
            remote.took(brain.Action("b")), local.took(brain.Action("b"))
        assert remote.act({"x": 2}) == local.act({"x": 2})


def test_what_happened_at_a_failed_step_is_not_put_down_to_another(serve):
    policy = Stalling()
    with brain.connect(serve(policy)) as agent:
        remote, local = agent.episode(), LOCAL.episode()
        assert remote.act({"x": 1}) == local.act({"x": 1})
        with pytest.raises(RequestError):
            remote.act({"x": 2}, scene=b"refused")
        remote.took(brain.Action("at the refused step"))
        remote.timeout = 0.05
        for x, taken in [("stall", "at the stalled step"), (3, "at a step that was never sent")]:
            with pytest.raises(NoAnswerError):
                remote.act({"x": x})
            remote.took(brain.Action(taken))
        remote.timeout = 60
        policy.released.set()
        local.act({"x": "stall"}), local.took(brain.Action("at the stalled step"))
        assert remote.act({"x": 4}) == local.act({"x": 4})


class FailsOnce(Tally):
    failed = False

    def choose(self, memory, seen):
        if seen.percept["x"] == "slow" and not self.failed:
            self.failed = True
            time.sleep(0.3)  # long enough for the caller to resend
            raise TimeoutError
        return super().choose(memory, seen)


@pytest.mark.parametrize("steps_before", [0, 2])
def test_a_refused_step_does_not_count_though_a_resent_copy_went_through(
    serve, tmp_path, steps_before
):
    with brain.connect(serve(FailsOnce(), record=tmp_path)) as agent:
        remote, local = agent.episode(), LOCAL.episode()
        for x in range(steps_before):
            assert remote.act({"x": x}) == local.act({"x": x})
        with pytest.raises(RequestError, match="TimeoutError"):
            remote.act({"x": "slow"})
        for x in range(steps_before, 4):
            assert agent.act_many([remote], [{"x": x}]) == [local.act({"x": x})]
    (episode,) = (each for each in brain.read(tmp_path) if each.name == remote.name)
    assert [step.seen.percept["x"] for step in episode.steps] == [0, 1, 2, 3]


def test_a_refusal_leaves_the_episode_usable_until_it_ends(serve, clone):
    with brain.connect(serve(clone(), limits=Limits(message_bytes=1000))) as agent:
        with agent.episode() as episode:
            for name, scene in [("y", None), ("x", "s" * 999), ("x", object()), ("x", "\ud800")]:
                with pytest.raises(RequestError):
                    episode.act({name: 1}, scene=scene)
            assert episode.act({"x": 1}).name == "left"
        with pytest.raises(RequestError, match="has ended"):
            episode.act({"x": 1})


def test_batches_equal_single_steps_across_the_message_limit_and_a_restart(restart):
    small = Limits(message_bytes=2000)
    with brain.connect(restart(limits=small)) as agent:
        remotes, locals_ = ([a.episode(seed=n) for n in range(64)] for a in (agent, LOCAL))
        for step in range(4):
            percepts = [{"x": step * n} for n in range(64)]
            expected = [each.act(percept) for each, percept in zip(locals_, percepts, strict=True)]
            assert agent.act_many(remotes, percepts) == expected
            remotes[step].took(None), locals_[step].took(None)
            if step == 1:
                restart(limits=small)


def test_a_batch_with_a_failed_step_can_be_asked_again(serve, clone):
    with brain.connect(serve(clone())) as agent:
        episodes = [agent.episode(), agent.episode()]
        with pytest.raises(RequestError, match="no 'x'"):
            agent.act_many(episodes, [{"x": 1}, {"y": 9}])
        assert [a.name for a in agent.act_many(episodes, [{"x": 1}, {"x": 9}])] == ["left", "right"]
        assert agent.stats()["steps"] == 2
        with pytest.raises(brain.SettingError, match="each episode once"):
            agent.act_many(episodes[:1] * 2, [{"x": 1}, {"x": 9}])
