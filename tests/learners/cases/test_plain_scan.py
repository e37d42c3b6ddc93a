"""Indexed retrieval gives the answers of a plain scan, written here from the definitions."""

import random
from collections import Counter
from math import exp

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import brain
from tests.learners.cases.runs import asking, episode

ACTIONS = ["a", "b", "c"]
WEIGHTS = {"near": 2.0, "colour": 1.0, "far": 0.5}


def random_run(chance, steps, discrete):
    """Newest element first, as the definitions index it."""
    run = []
    for _ in range(steps):
        percept = {
            "near": chance.choice([0, 0, 1] if discrete else [None, 1, chance.uniform(-3, 3)]),
            "colour": chance.choice(["red", "red", "red", "blue"]),
            "far": chance.choice([None, 5, 5, 5] if discrete else [5, chance.randint(0, 9)]),
        }
        run = [chance.choice(["a", "a", "a", *ACTIONS, None]), percept, *run]
    return run


def alike(one, other, discrete):
    if not isinstance(one, dict):
        return float(one == other)

    def feature(x, y):
        numbers = not discrete and isinstance(x, int | float) and isinstance(y, int | float)
        return 1 / (1 + abs(x - y)) if numbers else x == y

    return sum(w * feature(one[f], other[f]) for f, w in WEIGHTS.items()) / sum(WEIGHTS.values())


def ordered(query, run, weights, discrete):
    parts = zip(query, run, weights, strict=False)
    return sum(w * alike(q, r, discrete) for q, r, w in parts) / sum(weights[: len(query)])


def unordered(query, run, n):
    ours, theirs = Counter(query), Counter(run)
    return sum(min(c, theirs[e]) / max(c, theirs[e]) for e, c in ours.items()) / len(ours)


def jaccard(query, run, n):
    return len(set(query) & set(run)) / len(set(query) | set(run))


def edit(query, run, n):
    row = list(range(len(run) + 1))
    for q in query:
        above, row = row, [row[0] + 1]
        for at, r in enumerate(run):
            row.append(min(above[at] + (q != r), above[at + 1] + 1, row[-1] + 1))
    return 1 - row[-1] / n


def votes_of_nearest(scored, k):
    last = sorted((similarity for similarity, _ in scored), reverse=True)[:k][-1]
    return [(similarity, action) for similarity, action in scored if similarity > last - 1e-10]


def backtrack(query, cases, given, discrete):
    query = [*query, "start"][: 2 * given["window"] + 1]
    scored = []
    for back, element in enumerate(query):
        threshold = given["st" if back % 2 else "ppt" if back else "rpt"]
        if back and not threshold:
            continue
        runs = [[*run, "start"] for run, _ in cases]
        scores = [alike(element, run[back], discrete) if back < len(run) else -1 for run in runs]
        least = min(threshold, max(scores)) - 1e-10
        scored = [(max(s, 0), a) for s, (_, a) in zip(scores, cases, strict=True) if s >= least]
        cases = [case for score, case in zip(scores, cases, strict=True) if score >= least]
        if max(scores) < threshold - 1e-10 or len({action for _, action in cases}) == 1:
            break
    return scored


def compare(learner, given, seed, discrete, scan):
    chance = random.Random(seed)
    runs = [random_run(chance, chance.choice([1, 3, 60]), discrete) for _ in range(4)]
    # Show every value and action, so that a query holds nothing that the cases never do.
    runs += [random_run(random.Random(0), 90, discrete)]
    cases = [(run[at + 1 :], run[at]) for run in runs for at in range(0, len(run), 2) if run[at]]
    shared = {"compare": "equality" if discrete else "absolute", "weights": WEIGHTS}
    model = brain.train([episode(*run[::-1]) for run in runs], learner, shared | given)

    fresh = [random_run(chance, steps, discrete)[1:] for steps in (1, 2, 4, 9)]
    for query in [*fresh, chance.choice(cases)[0]]:
        legal = chance.choice([ACTIONS, chance.sample(ACTIONS, 2)])
        scored = scan(query, [case for case in cases if case[1] in legal])
        votes = {name: sum(max(s * s, 1e-12) for s, a in scored if a == name) for name in legal}
        asked = asking(model, *query[::-1], legal=legal)

        assert model.retrieve(*asked).counts.sum() == len(scored)
        shares = {name: vote / sum(votes.values()) for name, vote in votes.items()}
        assert model.weigh(*asked).probabilities == pytest.approx(shares)


seeds, ks, ns = st.integers(0, 10**6), st.sampled_from([1, 2, 5, 40, 999]), st.integers(1, 12)
thresholds = st.sampled_from([0, 0.5, 0.8, 0.99, 1])


@pytest.mark.parametrize("learner", ["knn", "n-ordered", "weighted"])
@settings(max_examples=25)
@given(seeds, ks, ns, st.booleans())
def test_the_tree(learner, seed, k, n, discrete):
    weights = {
        "knn": [1],
        "n-ordered": [1] * n,
        "weighted": [1 + 10 * exp(-back) for back in range(n)],
    }[learner]

    def scan(query, cases):
        return votes_of_nearest([(ordered(query, r, weights, discrete), a) for r, a in cases], k)

    compare(learner, {"k": k} if learner == "knn" else {"k": k, "n": n}, seed, discrete, scan)


@pytest.mark.parametrize(
    ("learner", "similarity"), [("n-unordered", unordered), ("jaccard", jaccard), ("edit", edit)]
)
@settings(max_examples=15)
@given(seeds, ks, ns)
def test_the_inverted_index(learner, similarity, seed, k, n):
    def symbols(run):
        return [str(element) for element in run[:n]]

    def scan(query, cases):
        spelled = symbols(query)
        return votes_of_nearest([(similarity(spelled, symbols(r), n), a) for r, a in cases], k)

    compare(learner, {"k": k, "n": n}, seed, True, scan)


@given(seeds, thresholds, thresholds, thresholds, st.sampled_from([1, 2, 100]), st.booleans())
def test_backtracking_over_sorted_runs(seed, rpt, ppt, st, window, discrete):
    given = {"rpt": rpt, "ppt": ppt, "st": st, "window": window}
    compare("tb", given, seed, discrete, lambda q, cases: backtrack(q, cases, given, discrete))
