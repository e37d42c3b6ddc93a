import json
import logging

import pytest

import brain


@pytest.fixture
def read(tmp_path, caplog):
    """Save text under a name, and read it with these options."""
    caplog.set_level(logging.INFO, "brain")

    def save_and_read(text, name="steps.csv", /, **options):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return brain.read(path, options=options)

    return save_and_read


@pytest.fixture
def read_lines(read):
    def save_and_read(*lines, **options):
        return read("".join(f"{json.dumps(line)}\n" for line in lines), "steps.jsonl", **options)

    return save_and_read
