"""What every command does with a mistake."""

import os
import subprocess

import pytest


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("gate snyc", "Did you mean 'sync'?"),
        ("gate sync", "required: --target, --bus"),
        ("gate sync --bus x --target ''", "--target: is empty"),
        ("gate policy check --source host=/nowhere --policy none.yaml", "none.yaml: cannot be read"),
        ("gate seed --source host=/nowhere", "cannot connect to the source"),
        ("gate version >&-", "is closed"),
        ("gate run <&-", "is closed"),
    ],
)
def test_one_line_names_the_cause(bare_environment, tmp_path, line, cause):
    done = subprocess.run(
        ["sh", "-c", line], env=bare_environment, cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and cause in done.stderr


def test_a_closed_pipe_ends_it_quietly(bare_environment):
    read, write = os.pipe()
    os.close(read)
    done = subprocess.run(["gate", "version"], env=bare_environment, stdout=write, stderr=subprocess.PIPE)
    os.close(write)
    assert (done.returncode, done.stderr) == (141, b"")
