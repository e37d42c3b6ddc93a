from brain.reports.outcome import outcome_text


def test_any_shape_of_outcome_is_laid_out():
    outcome = {
        "goals_for": 3,
        "late": {"share": 0.123456},
        "team": "[red]\x1b[2J",
        "matches": [{"won": True, "sides": ["l", "r"]}, {"won": None}],
    }
    assert outcome_text(outcome).splitlines() == [
        "matches:",
        "  won  sides",
        "  yes  l, r",
        "  -    -",
        "",
        "goals for   3",
        "late share  0.1235",
        "team        [red]?[2J",
    ]


def test_a_long_table_is_cut_and_says_so():
    assert "and 15 more" in outcome_text({"runs": [{"n": n} for n in range(25)]})


def test_a_comparison_puts_both_side_by_side_and_never_rounds_up_to_perfect():
    comparison = {"episodes": 2, "identical": 1, "agreement": 0.999999, "divergences": []}
    text = outcome_text({"goals": 3, "comparison": {**comparison, "expert": {"goals": 4}}})
    assert "goals  3      4" in text
    assert "1 of 2 episodes" in text
    assert "99.99%" in text
