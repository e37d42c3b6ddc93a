import pytest

from tests.clients.bridge_cards.helpers import match


@pytest.fixture(scope="package")
def played(tmp_path_factory):
    """A PBN file of boards that four simple bots played."""
    path = tmp_path_factory.mktemp("bridge") / "played.pbn"
    match(boards=8, pbn=path)
    return path
