import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real traces, which is not part of the project."""
    folder = os.environ.get("BRAIN_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set BRAIN_DATA to the folder of real traces")
    return Path(folder).resolve()


@pytest.fixture
def cli(tmp_path):
    """Run `brain` as a process in the test's folder. With fails=True, expect a one-line error."""

    def run(*arguments, fails=False, **how):
        command = [sys.executable, "-m", "brain", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **how)
        assert "Traceback" not in done.stderr, done.stderr
        assert (done.returncode != 0) == fails, done.stderr
        if fails:
            assert done.stderr.splitlines()[-1].startswith("Error: "), done.stderr
        return done

    return run
