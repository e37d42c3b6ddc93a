"""Recording a small game's expert, and scoring a policy on it."""

import brain
from brain import Episode, Situation, Step


def turns(game):
    for game.time in range(game.steps):  # noqa: B020 (the game keeps the clock)
        yield game.percept()


def demonstrations(kind, steps, first_seed=0):
    episodes = []
    for seed in range(first_seed, first_seed + steps // kind.steps):
        game, played = kind(seed), []
        for percept in turns(game):
            played.append(Step(Situation.of(percept), game.expert(percept)))
            game.step(played[-1].action)
        episodes.append(Episode(played))
    return episodes


def scores(kind, policy, seeds):
    """The expert's, if there is no policy."""
    for seed in seeds:
        game = kind(seed)
        with brain.LocalAgent(policy).episode(seed=seed) as live:
            for percept in turns(game):
                game.step(game.expert(percept) if policy is None else live.act(percept))
        yield game.score
