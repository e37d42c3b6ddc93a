"""inspect, convert and view, as processes."""

import json
import os

import pytest

import brain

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


def test_parameters_of_every_kind_go_through_each_command(cli, tmp_path):
    kinds = [
        {"to": "007", "loud": True, "by": 1.5},
        {"to": "true", "loud": False, "by": None},
        {"to": "</script>", "loud": None, "by": -2.0},
    ]
    steps = [
        {"episode": n // 30, "percept": {"x": n % 3}, "action": "say", "params": kinds[n % 3]}
        for n in range(90)
    ]
    (tmp_path / "said.jsonl").write_text("".join(f"{json.dumps(step)}\n" for step in steps))
    cli("convert", "said.jsonl", "-o", "said.csv")
    cli("convert", "said.csv", "-o", "back.jsonl")
    episodes = brain.read(tmp_path / "back.jsonl")
    given = [{key: x for key, x in kind.items() if x is not None} for kind in kinds] * 30
    kept = [step.action.params for episode in episodes for step in episode.steps]
    assert json.dumps(kept, sort_keys=True) == json.dumps(given, sort_keys=True)

    (tmp_path / "mine.py").write_text(
        f"def rule(percept): return 'say', {kinds}[int(percept['x'])]"
    )
    assert "007" in cli("inspect", "said.csv").stdout
    cli("view", "said.csv", "--model", "mine:rule")
    assert '"differs":true' not in (tmp_path / "said.html").read_text(encoding="utf-8")
    report = json.loads(cli("evaluate", "said.csv", "--model", "mine:rule", "--json").stdout)
    assert report["results"][0]["agreement"] == 1
