from click.testing import CliRunner

import brain
from brain.cli import evaluate
from brain.core.explanation import Explanation, StateDiagram, Transition
from brain.reports.evaluation_page import evaluation_page
from tests.reports.pages.samples import IMAGE, SCRIPT, corridor, hostile


def test_the_report_has_the_comparison_curves_matrices_and_explanation(visit, tmp_path):
    trace, report = tmp_path / "a.jsonl", tmp_path / "report.html"
    brain.write([corridor(n, str(n)) for n in (56, 60, 64)], trace)
    options = ["--learner=naive-bayes", "--learner=majority", "--no-baselines", "--jobs=1"]
    done = CliRunner().invoke(evaluate.command, [str(trace), *options, "--report", report])
    assert done.exit_code == 0, done.output
    page = visit(report)
    best, majority = page.locator("#comparison tbody tr").all_inner_texts()
    assert best.split()[:2] == ["naive-bayes", "1.0000"]
    assert majority.split()[:2] == ["majority", "0.7500"]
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
