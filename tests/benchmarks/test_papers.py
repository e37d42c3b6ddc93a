import random

import pytest
from click.testing import CliRunner

from benchmarks.papers.__main__ import main
from benchmarks.papers.measuring import Cell
from benchmarks.papers.tables import TABLES
from benchmarks.papers.traces import SOURCES
from brain import plugins


def papers(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments), "--jobs", "1"])


@pytest.mark.parametrize("table", TABLES.values(), ids=list(TABLES))
def test_every_cell_names_traces_a_learner_and_a_figure(table):
    assert {column.traces for column in table.columns} <= SOURCES.keys()
    for row in table.rows:
        plugins.learner(row.learner, row.settings)
        assert len(row.thesis) == len(table.columns)


def test_a_figure_is_bold_only_when_it_falls_short():
    assert str(Cell(0.89, 0.011, 0.93)) == "**0.890** ±0.01 (0.93)"
    assert str(Cell(0.91, None, 0.93)) == "0.910 (0.93)"


def test_without_a_folder_it_generates_the_traces():
    output = papers("--table", "5.3", "--also", "majority").output
    assert "Traces: generated." in output
    assert "| `bn` | 1.000 (1.00) |" in output
    assert "| `majority` | 0." in output


def test_it_measures_the_traces_in_the_folder(tmp_path):
    """The expert here acts by chance, so no learner can match the thesis."""
    folder, chance = tmp_path / "vacuum/wall-follower", random.Random(0)
    folder.mkdir(parents=True)
    for name in "ab":
        rows = (f"{chance.randint(1, 2)} {chance.randint(2, 5)}\n" for _ in range(200))
        (folder / f"{name}.txt").write_text("".join(rows))
    output = papers(tmp_path, "--table", "5.2").output
    assert "Traces: vacuum/wall-follower." in output
    assert "0 of 4 figures" in output


def test_a_folder_without_the_data_is_an_error(tmp_path):
    done = papers(tmp_path)
    assert done.exit_code == 1
    assert "holds none of the authors' data" in done.output


def test_table_5_2_is_met_on_the_authors_data(data):
    assert "4 of 4 figures" in papers(data, "--table", "5.2").output


def test_the_dirt_counter_first_turns_as_the_thesis_says():
    runs = [[step.action.name for step in run.steps] for run in SOURCES["dirt-count"].generate()]
    turns = [[name for name in run if name in ("left", "right")] for run in runs]
    assert [each[0] for each in turns] == ["left", "right", "right"]
    assert all(min(each.count("left"), each.count("right")) >= 3 for each in turns)
