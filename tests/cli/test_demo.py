import re


def test_the_demo_ends_with_a_score_and_a_replay_and_keeps_what_was_there(cli, tmp_path):
    (tmp_path / "brain-demo").mkdir()
    (tmp_path / "brain-demo" / "mine.txt").write_text("keep")
    printed = cli("demo").stdout
    commands = re.findall(r"^\$ brain (\w+)", printed, re.MULTILINE)
    assert commands == ["record", "train", "explain", "serve", "play", "view"]
    assert int(re.search(r"Clone (\d+) - \d+ Krislet", printed)[1]) > 0
    assert "<canvas" in (tmp_path / "brain-demo-2" / "replay.html").read_text(encoding="utf-8")
    assert [path.name for path in (tmp_path / "brain-demo").iterdir()] == ["mine.txt"]
