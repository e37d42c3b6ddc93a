"""A table as people save it gives what the clean one does, or a message that names the cause."""

import csv
import gzip
import io
import re
from contextlib import suppress
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import brain
from brain.core.schema import loose_name
from tests.traces.plain import actions, column, steps_of

CLEAN = """\
episode,ball_distance,angle,stamina,mode,seen,action
a,12.5,-30,2989,play on,true,dash
a,0.7,,1668,play on,false,turn
a,3.25,15,4000,café,true,kick
b,40.0,-4,7350,play on,true,dash
b,8.75,,1200,café,false,turn
b,19.5,88,5125,play on,true,dash
b,21.5,7,5100,café,true,dash
"""
HEADER, *ROWS = CLEAN.splitlines()


def lines(*parts):
    return "\n".join(parts) + "\n"


def semicolons(text):
    return text.replace(",", ";").replace(".", ",")


def cells(change, **dialect):
    table = io.StringIO()
    csv.writer(table, **dialect).writerows(map(change, csv.reader(CLEAN.splitlines())))
    return table.getvalue()


SAVED = {
    "byte-order mark": "\ufeff" + cells(list, quoting=csv.QUOTE_ALL),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "empty rows": lines("", HEADER, "", *ROWS[:2], "   ", ",,,,,,", *ROWS[2:], ",,,,,,", ""),
    "title": lines("Match 3", "", HEADER, *ROWS),
    "title of two lines": lines('"Match 3', 'second half"', HEADER, *ROWS),
    "title from Windows": "\ufeff" + lines("Match 3", "", "", HEADER, *ROWS).replace("\n", "\r\n"),
    "title from an old Mac": lines("Match 3", "", HEADER, *ROWS).replace("\n", "\r"),
    "padded title": lines("Match 3,,,,,,", "Exported,2024-05-01,,,,,", HEADER, *ROWS),
    "separator hint": lines("sep=;", semicolons(CLEAN)),
    "group names": lines(",ball,,player,,,", HEADER, *ROWS),
    "units": lines(HEADER, ",m,deg,J,,,", *ROWS),
    "dashes for units": lines(HEADER, ",-,-,-,,,", *ROWS),
    "totals": lines(HEADER, *ROWS, "Total,106.2,76,27432,,,"),
    "comments": lines("# by the logger", HEADER, *ROWS[:3], "# half time", *ROWS[3:]),
    "code fence": lines("```csv", HEADER, *ROWS, "```"),
    "files joined": lines(HEADER, *ROWS[:3], HEADER, *ROWS[3:]),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": cells(lambda row: [cell or "NA" for cell in row], delimiter=" "),
    "decimal commas": semicolons(CLEAN),
    "quoted decimal commas": cells(lambda row: [cell.replace(".", ",") for cell in row]),
    "thousands commas": re.sub(r"(\d)(\d{3})", r'"\1,\2"', CLEAN),
    "thousands points": re.sub(r"(\d)(\d{3})", r"\1.\2", semicolons(CLEAN)),
    "thousands spaces": re.sub(r"(\d)(\d{3})", "\\1\xa0\\2", semicolons(CLEAN)),
    "padding": CLEAN.replace(",", " , "),
    "empty last column": CLEAN.replace("\n", ",\n"),
    "row numbers": lines(f",{HEADER}", *(f"{n},{row}" for n, row in enumerate(ROWS))),
    "R's row names": lines(HEADER, *(f'"{n}",{row}' for n, row in enumerate(ROWS, 1))),
    "reversed columns": cells(lambda row: row[::-1]),
    "header as words": lines(HEADER.replace("_", " ").title(), *ROWS),
    "flags in capitals": CLEAN.replace("true", "TRUE").replace("false", "False"),
    "stray capitals": CLEAN.replace("dash", "DASH", 1).replace("play on", "Play On", 1),
    "stray full stop": CLEAN.replace("dash", "dash.", 1),
    "loose accent": CLEAN.replace("é", "e\N{COMBINING ACUTE ACCENT}"),
    "typographic minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "accountant's minus": re.sub(r"-(\d+)", r"(\1)", CLEAN),
    "exponents": CLEAN.replace("12.5", "1.25E+01"),
    "units in cells": re.sub(r"(\d\.\d+)", r"\1 m", CLEAN),
    "episode named once": re.sub(r"\n[ab](?=,(0|3|8|19|21)\.)", "\n", CLEAN),
} | {
    f"{blank} for nothing": CLEAN.replace(",,", f",{blank},")
    for blank in ("NA", "n/a", "NaN", "None", "-", "?", "#DIV/0!", "inf")
}


def meaning(episodes):
    return [
        (each.name, {loose_name(k): v for k, v in step.seen.percept.items()}, step.action)
        for each in episodes
        for step in each.steps
    ]


def test_a_clean_table_is_read_as_it_is_written(read):
    a, b = read(CLEAN)
    assert (a.name, len(a.steps), b.name, len(b.steps)) == ("a", 3, "b", 4)
    percept = {"ball_distance": 0.7, "angle": None, "stamina": 1668, "mode": "play on"}
    assert a.steps[1].seen.percept == percept | {"seen": False}
    assert actions([a]) == ["dash", "turn", "kick"]


@pytest.mark.parametrize("way", SAVED)
def test_it_means_the_same_however_it_is_saved(read, way):
    assert SAVED[way] != CLEAN
    assert meaning(read(SAVED[way])) == meaning(read(CLEAN))


def test_it_may_be_gzipped(read):
    assert meaning(read(gzip.compress(CLEAN.encode()), "A.CSV.GZ")) == meaning(read(CLEAN))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_refused_until_it_is_named(read, encoding):
    with pytest.raises(brain.TraceError, match=f"--read encoding={encoding}"):
        read(CLEAN.encode(encoding))
    assert meaning(read(CLEAN.encode(encoding), encoding=encoding)) == meaning(read(CLEAN))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("3.25", "about 3"), "line 4: 'ball_distance' holds numbers.*'about 3'"),
        (CLEAN.replace("0.7,,", "0.7,"), "line 3: this row has 6 cells"),
        (CLEAN.replace("café,true,kick", "a,b,true,kick"), "line 4: this row has 8 cells"),
        (CLEAN.replace("café,true,kick", '"a,true,kick'), "line 4: a quote opens"),
        (CLEAN.replace("angle", "mode"), "two columns are named 'mode'"),
        ('x,action\n"1,234",up\n"2,500",down\n', "line 2: .* decimals or thousands"),
        ("x,action\n5%,up\n7.5%,down\n", "percentages"),
        ("red,up\nblue,down\nred,down\n", "not a header"),
        (lines("x,y", *(f"{n},{n / 7}" for n in range(30))), "--read params=y"),
        ('{"percept": {}, "action": "up"}\n', "format=jsonl"),
        (HEADER, "no steps"),
        ("", "no steps"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(read, text, message):
    with pytest.raises(brain.TraceError, match=message):
        read(text)


def test_a_cut_off_last_line_is_dropped_with_a_warning(read, caplog):
    assert meaning(read(CLEAN + "b,3.5,1")) == meaning(read(CLEAN))
    assert "line 9: the last line is cut off" in caplog.text


@pytest.mark.parametrize("first", [",,up", "red,,"])
def test_a_sparse_first_row_is_a_step(read, first):
    assert len(steps_of(read(lines("light,x,action", first, "blue,1,down", "blue,2,down")))) == 3


def test_a_row_without_an_action_is_history(read, caplog):
    assert actions(read("x,action\n1,up\n2,\n3,down\n")) == ["up", None, "down"]
    assert "line 3: there is no action" in caplog.text


def test_text_far_below_numbers_is_still_seen(read):
    rows = [f"{n},,up" for n in range(100)]
    assert column(read(lines("x,note,action", *rows, "1,late,up")), "note")[-2:] == [None, "late"]
    with pytest.raises(brain.TraceError, match="line 102"):
        read(lines("x,note,action", *rows, "1O,,up"))


def test_words_that_only_look_like_something_else_stay_words(read):
    rows = ["2H,none,K,0101", "3H,?,k,0011"] * 3
    episodes = read(lines("bid,item,piece,action", *rows))
    first, second = (step.seen.percept for step in steps_of(episodes)[:2])
    assert first == {"bid": "2H", "item": "none", "piece": "K"}
    assert second == {"bid": "3H", "item": "?", "piece": "k"}
    assert actions(episodes)[:2] == ["0101", "0011"]


def test_a_word_among_numbered_actions_is_no_heading(read):
    assert actions(read("hand,action\nweak,pass\nfair,1\ngood,2\n")) == ["pass", "1", "2"]


def test_without_a_header_the_last_column_is_the_action(read, caplog):
    episodes = read("1 2.5 3\n2 0.5 1.0\n", "steps.txt")
    assert column(episodes, "column2") == [2.5, 0.5]
    assert actions(episodes) == ["3", "1"]
    assert "The action is the last column" in caplog.text


def test_a_likelier_column_for_the_action_is_named(read, caplog):
    assert actions(read("x,Input,score\n1,up,10\n2,down,20\n")) == ["10", "20"]
    assert "--read action=Input" in caplog.text


def test_interleaved_episodes_are_gathered(read):
    one, two = read("episode,x,action\n1,1,a\n2,2,b\n1,3,c\n2,4,d\n")
    assert (one.name, actions([one]), actions([two])) == ("1", ["a", "c"], ["b", "d"])


def test_options_name_the_columns(read):
    text = "Game,Time,Move,Power,Zip,x\n1,0.1,kick,50,1.10,7\n2,0.2,wait,,2.50,8\n"
    episodes = read(text, action="move", params="power", episode="game", ignore="time", text="zip")
    assert [each.name for each in episodes] == ["1", "2"]
    assert actions(episodes) == ["kick power=50", "wait"]
    assert episodes[0].steps[0].seen.percept == {"Zip": "1.10", "x": 7}


def test_options_name_the_columns_and_codes_of_a_bare_table(read):
    episodes = read("1 2 2\n2 1 5\n", columns="north,east,action", codes="2:up,5:down")
    assert (column(episodes, "east"), actions(episodes)) == ([2, 1], ["up", "down"])
    with pytest.raises(brain.TraceError, match="line 2: the action '5' is not among"):
        read("1 2 2\n2 1 5\n", codes="2:up")


def test_a_continuous_action_is_one_name_with_parameters(read):
    episodes = read(lines("x,torque", *(f"{n / 9},{n / 8}" for n in range(30))), params="torque")
    assert actions(episodes)[1] == "act torque=0.125"


def test_parameters_may_be_flags_and_text(read):
    (step,) = steps_of(read("x,action,params.fire,params.at\n1,shoot,TRUE,door\n"))
    assert repr(step.action.params) == repr({"fire": True, "at": "door"})


def test_a_column_named_action_may_be_the_parameter(read):
    assert actions(read("action,seen\n0.5,1\n0.25,0\n", params="action"))[0] == "act action=0.5"


def test_a_table_whose_action_is_not_named_keeps_a_discrete_last_column(read):
    episodes = read("x,power,move\n1,50,kick\n2,,wait\n", params="power")
    assert actions(episodes) == ["kick power=50", "wait"]


@pytest.mark.parametrize(("mark", "value"), [("comma", 1.234), ("point", 1234)])
def test_the_decimal_option_settles_a_doubt(read, mark, value):
    assert column(read('x,action\n"1,234",up\n', decimal=mark), "x") == [value]


def test_case_may_be_kept(read):
    assert actions(read("x,action\n1,up\n2,Up\n", case="keep")) == ["up", "Up"]


@pytest.mark.parametrize("option", ["ignore", "params", "episode", "text", "action"])
def test_a_misspelt_column_is_an_error_that_lists_the_others(read, option):
    with pytest.raises(brain.BrainError, match=r"no column 'angel'.*ball_distance, angle"):
        read(CLEAN, **{option: "angel"})


def test_the_next_file_may_spell_and_order_its_columns_otherwise(tmp_path):
    (tmp_path / "1.csv").write_text("ball_x,y,move\n1.5,2,left\n2.5,3,left\n")
    (tmp_path / "2.csv").write_text("MOVE;Y;Ball X\nLEFT;4;3,5\n")
    episodes = brain.read(tmp_path)
    assert (column(episodes, "ball_x"), actions(episodes)) == ([1.5, 2.5, 3.5], ["left"] * 3)


def test_a_model_of_a_saved_table_answers_a_live_client(read):
    rows = ["2,5;TRUE;Red;kick", "30,5;FALSE;Blue;turn"] * 10
    model = brain.train(read(lines("Ball Distance;Seen;Team;Action", *rows)), "naive-bayes")
    with brain.LocalAgent(model).episode() as live:
        assert live.act({"ball_distance": 2.5, "seen": True, "team": "red"}).name == "kick"
        assert live.act({"ball_distance": 30.5, "seen": False, "team": "blue"}).name == "turn"


def test_too_many_columns_are_refused(read):
    with pytest.raises(brain.TraceError, match="50,000 columns"):
        read(lines(*[",".join(["1"] * 50_002)] * 2))


def test_a_row_that_fits_is_a_step_though_it_starts_like_a_comment(read, caplog):
    episodes = read("view,hp,action\n# #,1,go\n# a note\n. #,2,turn\n# more,,\n//,3,go\n")
    assert column(episodes, "view") == ["# #", ". #", "//"]
    assert "left out 2 comments, at line 3, 5" in caplog.text


@pytest.mark.parametrize(
    "names",
    [["Bxc3"] * 30 + ["bxc3"], ["aBc", "abc", "Abc"], ["Co", "CO"] * 3, ["1.1", "1.10", "01", "1"]],
)
def test_names_that_differ_stay_different(read, names):
    assert actions(read(lines("x,action", *(f"1,{name}" for name in names)))) == names


def test_episodes_and_categories_that_differ_stay_different(read):
    ids = ["7", "007", "1e1", "10", "NA", "ab", "AB", "9" * 25, "9" * 24 + "8"]
    episodes = read(lines("episode,x,action", *(f"{each},1,up" for each in ids)))
    assert [each.name for each in episodes] == ids
    assert column(read("room,action\n007,up\n7,up\nhall,up\n"), "room") == ["007", 7, "hall"]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([">8.5" if n % 3 else n / 4 for n in range(30)], "line 3: 'x' holds numbers.*'>8.5'"),
        ([n if n < 40 else "far" for n in range(60)], "line 42: 'x' holds numbers.*'far'"),
        (["1.5 m", "2.5 m", "90 cm"], "line 4: 'x' is in 'm'.*'90 cm'"),
        (["1.5 m", "90 cm", "2.5 m", "1 cm", "3.5 m"], "line 3: 'x' is in 'm'.*'90 cm'"),
        ([f"{n}{'s' if n % 9 else 'ms'}" for n in range(1, 30)], "line 10: 'x' is in 's'"),
        (['"[1, 2]"', '"[3, 4"'], "line 3: 'x' holds lists"),
    ],
)
def test_measurements_never_become_categories(read, cells, message):
    with pytest.raises(brain.TraceError, match=message):
        read(lines("x,action", *(f"{cell},up" for cell in cells)))


def test_ranks_are_categories(read):
    ranks = [*range(2, 11), *"JQKA"] * 2
    assert column(read(lines("card,action", *(f"{each},up" for each in ranks))), "card") == ranks


@pytest.mark.parametrize(
    "files",
    [
        ("1.5 m,up\n2.5 m,up", "150 cm,up\n250 cm,up"),
        ("1.5 m,up\n2.5 m,up", "150,up\n250,up"),
        ("m,\n1.5,up\n2.5,up", "cm,\n150,up\n250,up"),
    ],
)
def test_files_in_different_units_are_not_pooled(tmp_path, files):
    for name, rows in zip("ab", files, strict=True):
        (tmp_path / f"{name}.csv").write_text(lines("x,action", rows))
    with pytest.raises(brain.TraceError, match=r"csv, line 2: 'x'.* one unit"):
        brain.read(tmp_path)


@pytest.mark.parametrize(
    ("cell", "percept"),
    [
        ("[0.2, 0.5]", {"state.0": 0.2, "state.1": 0.5}),
        ("[ 0.2 -5. ]", {"state.0": 0.2, "state.1": -5}),
        ("(1, 2)", {"state.0": 1, "state.1": 2}),
        ("{'at': [1], 'seen': True}", {"state.at.0": 1, "state.seen": True}),
        ("[red]", {"state": "[red]"}),
    ],
)
def test_a_list_in_a_cell_is_read_as_in_a_live_percept(read, cell, percept):
    assert steps_of(read(lines("state,action", *[f'"{cell}",up'] * 2)))[0].seen.percept == percept


@pytest.mark.parametrize(("last", "cause"), [("30", "never changes"), ("{}", "never repeats")])
def test_a_last_column_that_cannot_be_the_action_is_refused(read, last, cause):
    with pytest.raises(brain.TraceError, match=f"'rate', {cause}.*action=move"):
        read(lines("x,move,rate", *(f"1,{n % 2},{last.format(n)}" for n in range(20))))


@pytest.mark.parametrize("options", [{}, {"ignore": "frame"}])
def test_shuffled_rows_are_sorted_by_their_step(read, options):
    rows = [f"{episode},{n},{n},up" for episode in "ab" for n in range(9)]
    Random(0).shuffle(rows)
    episodes = read(lines("episode,frame,x,action", *rows), **options)
    assert column(episodes, "x") == [*range(9)] * 2


@pytest.mark.parametrize("values", [[5, 4, 3, 2, 1], [0, 1, 0, 1, 0], [0.3, 0.1, 0.9, 0.31, 0.33]])
def test_a_time_that_does_not_number_the_steps_leaves_their_order(read, values):
    assert column(read(lines("time,action", *(f"{n},up" for n in values))), "time") == values


def test_players_who_take_turns_each_have_an_episode(read):
    episodes = read(
        lines("episode,car,x,action", *(f"{n // 12},{n % 3},{n},up" for n in range(24)))
    )
    assert [each.name for each in episodes] == ["0/0", "0/1", "0/2", "1/0", "1/1", "1/2"]
    assert column(episodes[:1], "x") == [0, 3, 6, 9]


def test_players_whose_rows_are_mixed_anyhow_are_asked_about(read):
    text = lines("player,x,action", *(f"{name},1,up" for name in Random(0).choices("abc", k=40)))
    with pytest.raises(brain.TraceError, match=r"episode=player.*episode=none"):
        read(text)
    assert (len(read(text, episode="player")), len(read(text, episode="none"))) == (3, 1)


ROW_KINDS = ["1.5,red,up", "2,# #,down", ",,up", "3,red,", "# note", "# a, b", "x,view,action"]


@given(
    st.lists(st.lists(st.sampled_from([*ROW_KINDS, "", ",,"]), max_size=6), min_size=1, max_size=3),
    st.sampled_from(["", "Total,,", "4,re"]),
)
def test_every_row_is_a_step_or_is_reported(tmp_path, caplog, files, ending):
    caplog.set_level("INFO", "brain")
    caplog.clear()
    files = [["1,red,up"] * 12 + [*rows, ending] for rows in files]
    paths = [tmp_path / f"{number}.csv" for number in range(len(files))]
    for path, rows in zip(paths, files, strict=True):
        path.write_text(lines("Monday", "x,view,action", *rows))
    steps = len(steps_of(brain.read(*paths)))
    skips = sum(map(int, re.findall(r"left out (\d+)", caplog.text))) + caplog.text.count("cut off")
    assert steps + skips == sum(bool(row.strip(",")) for rows in files for row in ["title", *rows])
    assert steps == sum(row in ["1,red,up", *ROW_KINDS[:4]] for rows in files for row in rows)


def test_an_error_among_many_files_names_its_own(tmp_path):
    for number in range(3):
        (tmp_path / f"{number}.csv").write_text(CLEAN.replace("3.25", "3.25" + "?" * (number == 1)))
    with pytest.raises(brain.TraceError, match=r"1\.csv, line 4"):
        brain.read(tmp_path)


NUMBERS = st.none() | st.integers(-(10**6), 10**6) | st.floats(-1e9, 1e9)
WORDS = st.sampled_from([None, "red", "dark blue", "a,b", "a;b", 'the "end"', "two\nlines", "ü"])


@given(
    st.lists(st.tuples(NUMBERS, WORDS, st.sampled_from(["up", "down", "7"])), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.permutations(range(3)),
)
def test_what_a_csv_library_writes_is_read_back(read, rows, separator, end, quoting, order):
    table = io.StringIO()
    writer = csv.writer(table, delimiter=separator, lineterminator=end, quoting=quoting)
    writer.writerows([row[place] for place in order] for row in [("x", "word", "action"), *rows])
    episodes = read(table.getvalue())
    found = zip(column(episodes, "x"), column(episodes, "word"), actions(episodes), strict=True)
    assert list(found) == rows


PIECES = [*',,,;\t \n\n\n\r"#-.\0', "1", "2.5", "1,5", "1e999", "NA", "up", "action", "episode"]


@given(st.lists(st.sampled_from([*PIECES, "trace.keys", "params.", "9" * 25]), max_size=40))
def test_any_text_gives_steps_or_a_message(read, pieces):
    with suppress(brain.BrainError):
        for step in steps_of(read("".join(pieces))):
            assert brain.flatten(step.seen.percept) == step.seen.percept
