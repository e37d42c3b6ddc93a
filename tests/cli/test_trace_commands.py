"""inspect, convert and view, as processes."""

import json
import os

import pytest

TABLE = "Match 3\n\nEpisode;Café;Move\na;1,5;=1+1\na;;[bold]up\nb;2;[bold]up\n"


@pytest.fixture(autouse=True)
def table(tmp_path):
    (tmp_path / "moves.csv").write_text(TABLE, encoding="utf-8")


def test_inspect_prints_tables_and_says_which_column_is_the_action(cli):
    done = cli("inspect", "moves.csv")
    assert done.stdout.startswith("3 steps in 2 episodes")
    assert "1.5 to 2" in done.stdout
    assert "[bold]up" in done.stdout
    assert "the last column, 'Move'" in done.stderr


def test_inspect_works_where_the_terminal_has_only_ascii(cli):
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "Caf" in cli("inspect", "moves.csv", env=os.environ | plain).stdout


def test_convert_goes_there_and_back_and_overwrites_nothing(cli, tmp_path):
    assert "3 steps in 2 episodes" in cli("convert", "moves.csv", "-o", "a.csv").stdout
    cli("convert", "a.csv", "-o", "b.jsonl")
    first = json.loads((tmp_path / "b.jsonl").read_bytes().splitlines()[0])
    assert (first["episode"], first["percept"], first["action"]) == ("a", {"Café": 1.5}, "=1+1")
    assert "exists" in cli("convert", "b.jsonl", "-o", "a.csv", fails=True).stderr


def test_view_writes_a_page_of_the_chosen_episode(cli, tmp_path):
    (tmp_path / "mine.py").write_text("def rule(percept): return 'down'")
    cli("view", "moves.csv", "--episode", "a", "--model", "mine:rule", "--client", "vacuum")
    page = (tmp_path / "moves.html").read_text(encoding="utf-8")
    assert (page.count('class="episode"'), page.count('"differs":true')) == (1, 2)
    assert 'drawings.set("vacuum"' in page


def test_view_leaves_a_users_own_page_alone(cli, tmp_path):
    (tmp_path / "moves.html").write_text("mine")
    assert "-o" in cli("view", "moves.csv", fails=True).stderr
    assert (tmp_path / "moves.html").read_text() == "mine"
