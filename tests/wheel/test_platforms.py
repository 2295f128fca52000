"""On each platform that the README names, gate installs from wheels alone."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PLATFORMS = ("x86_64-manylinux_2_28", "aarch64-manylinux_2_28", "x86_64-apple-darwin", "aarch64-apple-darwin")


@pytest.mark.parametrize("python", ["3.11", "3.14"])
@pytest.mark.parametrize("platform", PLATFORMS)
def test_every_pin_has_a_wheel(platform, python):
    command = f"""pip compile pyproject.toml --extra dev --constraint constraints.txt --only-binary :all:
        --python-platform {platform} --python-version {python} --no-python-downloads"""
    done = subprocess.run(
        [sys.executable, "-m", "uv", *command.split()],
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": "13.0"},
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and "google-re2==" in done.stdout, done.stderr
