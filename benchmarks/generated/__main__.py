"""How well `auto` finds the memory of generated experts, beside LightGBM over ten steps.

    python -m benchmarks.generated [--first-seed N] [--experts N] [FAMILY...]

Each expert gives ten episodes of 1,000 steps to train on. Clones are scored on further ones,
against the action that the expert meant. Seeds below 1,000 are for development.
"""

import argparse
import time
from dataclasses import dataclass
from statistics import mean, median

from sklearn.metrics import accuracy_score, f1_score

import brain
from benchmarks.generated import window
from benchmarks.generated.families import FAMILIES, Family, Scripted


@dataclass(frozen=True)
class Result:
    accuracy: float
    macro_f1: float
    registers: int
    window_accuracy: float
    time_ratio: float

    @property
    def solved(self) -> bool:
        return self.accuracy >= 0.99 and self.macro_f1 >= 0.97


def measure(family: Family | Scripted, seed: int) -> Result:
    training, tested = family.episodes(seed)
    started = time.process_time()
    model = brain.train(training)
    trained = time.process_time()
    rival = window.fit(*window.windows(training))
    ratio = (trained - started) / (time.process_time() - trained)

    steps = [pair for episode in tested for pair in brain.replay(model, episode)]
    meant = [str(step.action) for step, _ in steps]
    chosen = [str(model.weigh(memory, step.seen).action) for step, memory in steps]
    rows, names = window.windows(training + tested)
    return Result(
        accuracy_score(meant, chosen),
        f1_score(meant, chosen, labels=sorted(set(meant)), average="macro"),
        sum(each.remembers for each in model.program.definitions),
        rival.score(rows[-len(steps) :], names[-len(steps) :]),
        ratio,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", metavar="FAMILY", help=", ".join(FAMILIES))
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--experts", type=int, default=10, help="of each family")
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.experts)
    measure(FAMILIES["machine"], 0)  # loads the compiled code
    print("family          solved  accuracy  macro F1  registers  window  time ratio  unsolved")
    for name in given.families or FAMILIES:
        results = {seed: measure(FAMILIES[name], seed) for seed in seeds}
        each = results.values()
        print(
            f"{name:15} {sum(r.solved for r in each):3}/{len(each):<3}"
            f"{mean(r.accuracy for r in each):9.4f} {mean(r.macro_f1 for r in each):9.4f}"
            f"{mean(r.registers for r in each):11.1f} {mean(r.window_accuracy for r in each):7.3f}"
            f"{median(r.time_ratio for r in each):6.1f} ≤{max(r.time_ratio for r in each):4.1f} ",
            *(f"{seed}: {r.accuracy:.3f}" for seed, r in results.items() if not r.solved),
            flush=True,
        )


if __name__ == "__main__":
    main()
