"""An exported clone decides as its model does."""

import pytest

from tests.export import drawn
from tests.export.running import assert_alike, in_dotnet, in_node, in_python, served


@pytest.fixture(scope="module")
def cases():
    return drawn.cases()


@pytest.mark.parametrize("play", [in_python, in_node, in_dotnet])
def test_drawn_programs_with_awkward_names(play, cases, tmp_path):
    for at, (played, case) in enumerate(zip(play(cases, tmp_path), cases, strict=True)):
        assert_alike(played, served(*case), f"clone {at} in {tmp_path}")
