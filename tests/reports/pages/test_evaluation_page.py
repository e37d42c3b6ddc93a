import pytest
from click.testing import CliRunner

import brain
from brain import Action, Episode, Reactive, Situation, Step
from brain.cli import evaluate
from brain.core.explanation import Explanation, StateDiagram, Transition
from brain.reports.diagram import svg
from brain.reports.evaluation_page import evaluation_page
from tests.reports.pages.samples import IMAGE, SCRIPT, corridor, hostile


def test_the_report_has_the_comparison_curves_matrices_and_explanation(visit, tmp_path):
    trace, report = tmp_path / "a.jsonl", tmp_path / "report.html"
    brain.write([corridor(n, str(n)) for n in (56, 60, 64)], trace)
    options = ["--learner=majority", "--learner=naive-bayes", "--no-baselines", "--jobs=1"]
    done = CliRunner().invoke(evaluate.command, [str(trace), *options, "--report", report])
    assert done.exit_code == 0, done.output
    page = visit(report)
    best, majority = page.locator("#comparison tbody tr").all_inner_texts()
    assert best.split()[:2] == ["naive-bayes", "1.0000"]
    assert majority.split()[:2] == ["majority", "0.7500"]
    assert page.inner_text("h1") == "Evaluation of a.jsonl"
    assert page.locator("#comparison .best").all_inner_texts() == [best]
    assert page.locator("#curves polyline").count() == 4
    assert page.locator(".matrix").last.locator("td").all_inner_texts() == ["135", "", "45", ""]
    assert "place" in page.inner_text(".explanation pre")


def test_a_users_text_stays_text(visit, tmp_path):
    evaluation = brain.evaluate(map(hostile, "ab"), "naive-bayes", baselines=False, jobs=1)
    diagram = StateDiagram(SCRIPT, (IMAGE, "b"), (Transition(IMAGE, "b", SCRIPT),))
    html = evaluation_page(evaluation, [], {IMAGE: Explanation((SCRIPT,), (diagram,))})
    (tmp_path / "report.html").write_text(html, encoding="utf-8")
    page = visit(tmp_path / "report.html")
    assert page.locator("script, img").count() == 0
    assert set(page.locator("#actions tbody th").all_text_contents()) == {SCRIPT, "=1+1"}
    assert page.text_content(".explanation pre") == SCRIPT


@pytest.fixture
def show(visit, tmp_path):
    def open_page(html):
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        return visit(tmp_path / "page.html")

    return open_page


def test_only_right_answers_lie_on_the_diagonal(show):
    steps = [Step(Situation({"n": n}), Action(f"m{n}")) for n in range(30)]
    policy = Reactive(lambda percept: f"m{percept['n'] if percept['n'] < 5 else 9}")
    evaluation = brain.evaluate([Episode(steps)], model=policy, baselines=False)
    right = show(evaluation_page(evaluation, [], {})).locator(".matrix .right").all_inner_texts()
    assert sum(map(int, filter(None, right))) == 6


def test_no_two_learners_share_a_colour_and_names_stay_whole_on_a_phone(show, tab):
    sweep = {"settings": {"k": list(range(1, 11))}, "baselines": False, "jobs": 1, "folds": 2}
    evaluation = brain.evaluate([corridor(20), corridor(24)], "knn", **sweep)
    tab.set_viewport_size({"width": 390, "height": 720})
    page = show(evaluation_page(evaluation, [], {}))
    swatches = page.locator("#comparison .swatch")
    *coloured, grey, last = swatches.evaluate_all("all => all.map(s => s.style.background)")
    assert len({*coloured, grey}) == 9
    assert last == grey
    assert page.locator("#comparison tbody th").first.bounding_box()["height"] < 40


@pytest.mark.parametrize("count", [2, 3, 4])
def test_no_label_of_a_diagram_covers_an_arrow(show, count):
    label = "down or up | right" if count == 2 else "down or up"
    ring = [(str(n), str((n + 1) % count)) for n in range(count)]
    ways = [Transition(*ends, label) for pair in ring for ends in (pair, pair[::-1])]
    page = show(svg(StateDiagram.of("States", "0", ways)))
    covered = """() => [...document.querySelectorAll("text")].filter((text) => {
      const { x, y, width, height } = text.getBBox();
      return [...document.querySelectorAll("path")].some((path) =>
        Array.from({ length: 50 }, (_, n) => path.getPointAtLength(n * path.getTotalLength() / 50))
          .some((at) => at.x > x && at.x < x + width && at.y > y && at.y < y + height));
    }).length"""
    assert page.evaluate(covered) == 0
