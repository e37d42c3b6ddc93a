from dataclasses import dataclass
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain import SettingError, setting
from brain.core.settings import configure, fields_of


@dataclass(frozen=True)
class Knobs:
    k: int = setting(5, "neighbours", at_least=1)
    share: float | None = setting(None, "a share", at_most=1)
    keep_all: bool = setting(False, "a switch")
    vote: Literal["equal", "near"] = setting("equal", "a choice")
    ignore: tuple[str, ...] = setting((), "names")
    weights: dict[str, float] = setting({}, "by name")


def test_text_fills_every_kind_of_setting():
    typed = {"K": "3", "share": ".5", "keep-all": "Yes", "ignore": "a, b", "weights": "a:1, b:2"}
    assert configure(Knobs, typed, name="knobs") == Knobs(
        3, 0.5, True, "equal", ("a", "b"), {"a": 1.0, "b": 2.0}
    )


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"kk": "1"}, "no setting 'kk'. Its settings are k, share"),
        ({"k": "0"}, "The least is 1"),
        ({"k": "1.5"}, "k=1.5 does not fit"),
        ({"share": "nan"}, "not a finite number"),
        ({"vote": "loud"}, "Choose from equal, near"),
        ({"weights": "a"}, "like a:1,b:2"),
    ],
)
def test_a_wrong_setting_says_what_fits(typed, cause):
    with pytest.raises(SettingError, match=cause):
        configure(Knobs, typed, name="knobs")


@given(st.sampled_from(list(fields_of(Knobs))), st.text("01.,:-ae ", max_size=6))
def test_any_text_is_refused_or_keeps_the_limits(key, text):
    try:
        knobs = configure(Knobs, {key: text}, name="knobs")
    except SettingError:
        return
    assert knobs.k >= 1
    assert knobs.share is None or knobs.share <= 1
