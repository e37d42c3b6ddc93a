"""Clones of bots that other people wrote, by live return on unseen seeds.

    python -m benchmarks.games.outside [--rivals] [--explain] [NAME...]

LunarLander needs Box2D, and BabyAI needs MiniGrid.
"""

import argparse
import time
from statistics import fmean

import gymnasium

import brain
from benchmarks.games.rivals import RIVALS
from brain import Action, Episode, Situation, Step


def lander(env):
    from gymnasium.envs.box2d.lunar_lander import heuristic

    return lambda observation: heuristic(env.unwrapped, observation)


def baby(env):
    from minigrid.utils.baby_ai_bot import BabyAIBot

    bot = BabyAIBot(env.unwrapped)
    return lambda observation: int(bot.replan())


BOTS = {
    "lander": ("LunarLander-v3", lander, 100),
    "red-ball": ("minigrid:BabyAI-GoToRedBall-v0", baby, 1000),
    "go-to-local": ("minigrid:BabyAI-GoToLocal-v0", baby, 1000),
}


def play(env, bot, policy, seed):
    """The episode with the bot's choices for actions, and the return of whoever played."""
    (observation, _), steps, total, over = env.reset(seed=seed), [], 0.0, False
    expert = None if policy else bot(env)
    with brain.LocalAgent(policy).episode(seed=seed) as live:
        while not over:
            percept = observation if isinstance(observation, dict) else {"obs": observation}
            action = live.act(percept) if policy else Action(expert(observation))
            steps.append(Step(Situation.of(percept), action))
            observation, reward, ended, cut, _ = env.step(int(action.name))
            total, over = total + reward, ended or cut
    return Episode(steps), total


def agreement(policy, episodes):
    steps = (pair for episode in episodes for pair in brain.replay(policy, episode))
    return fmean(policy.choose(memory, step.seen).action == step.action for step, memory in steps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BOTS))
    parser.add_argument("--episodes", type=int, default=100, help="to play")
    parser.add_argument("--rivals", action="store_true")
    parser.add_argument("--explain", action="store_true")
    given = parser.parse_args()
    seeds = range(10_000, 10_000 + given.episodes)
    for name in given.names or BOTS:
        world, bot, count = BOTS[name]
        env = gymnasium.make(world)
        episodes = [play(env, bot, None, seed)[0] for seed in range(count)]
        unseen, returns = zip(*(play(env, bot, None, seed) for seed in seeds), strict=True)
        figures = [f"expert {fmean(returns):.3g}"]
        for learner, train in {"auto": brain.train, **(RIVALS if given.rivals else {})}.items():
            started = time.process_time()
            policy = train(episodes)
            seconds = time.process_time() - started
            ours = fmean(play(env, bot, policy, seed)[1] for seed in seeds)
            same = agreement(policy, unseen[:40])
            figures.append(f"{learner} {ours:.3g}, {same:.1%} of actions ({seconds:.0f} s)")
            if given.explain and learner == "auto":
                print(policy.explain())
        print(f"{name}: {'; '.join(figures)}", flush=True)


if __name__ == "__main__":
    main()
