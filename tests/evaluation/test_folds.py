import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain import Action, Episode, Situation, Step, TraceError
from brain.evaluation.folds import split


def episode(name, source="", group=None, length=2):
    steps = [Step(Situation({"t": t}), Action("go")) for t in range(length)]
    return Episode(steps, str(name), group=group, source=source)


@given(st.lists(st.tuples(st.integers(0, 14), st.none() | st.integers(0, 9)), min_size=2))
def test_each_episode_is_tested_once_and_no_group_is_split(places):
    episodes = [
        episode(n, f"file{file}", None if group is None else str(group))
        for n, (file, group) in enumerate(places)
    ]
    if len({each.group or each.name + "alone" for each in episodes}) == 1:
        with pytest.raises(TraceError, match="one group"):
            split(episodes)
        return
    chosen = split(episodes)
    tested = [each.name for fold in chosen.folds for each in fold.testing]
    assert sorted(tested) == sorted(each.name for each in episodes)
    assert 2 <= len(chosen.folds) <= 10
    for fold in chosen.folds:
        assert len(fold.training) + len(fold.testing) == len(episodes)
        assert not {e.group for e in fold.training} & {e.group for e in fold.testing} - {None}
        if chosen.held_out == "whole files":
            assert not {e.source for e in fold.training} & {e.source for e in fold.testing}


@pytest.mark.parametrize(
    ("files", "held_out", "folds"),
    [(7, "whole files", 7), (25, "whole files", 10), (1, "whole episodes", 3)],
)
def test_the_largest_unit_is_held_out(files, held_out, folds):
    chosen = split([episode(n, f"file{file}") for file in range(files) for n in range(3)])
    assert (chosen.held_out, len(chosen.folds)) == (held_out, folds)


@given(st.integers(2, 40))
def test_one_episode_is_cut_into_blocks_in_time(length):
    tested = []
    for fold in split([episode("only", length=length)]).folds:
        testing = [step.seen.percept["t"] for step in fold.testing[0].steps[fold.warm_up :]]
        training = [step.seen.percept["t"] for part in fold.training for step in part.steps]
        assert sorted(testing + training) == list(range(length))
        tested += testing
    assert tested == list(range(length))
