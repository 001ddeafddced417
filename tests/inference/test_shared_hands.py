"""The outside gestures and scorer, through the real command."""

import re
import shlex
import subprocess
import sys

from tests.support.needs import shared

REPLAY = ["--command", shlex.join([sys.executable, "-m", "firmware_host", "replay", "--json"])]


def run(script, *arguments):
    command = [sys.executable, "-B", shared(f"hands/{script}"), *arguments, *REPLAY]
    return subprocess.run(command, capture_output=True, text=True).stdout


def test_every_gesture_has_its_right_outcome():
    assert re.fullmatch(r"(\d+) of \1 cases hold\n", run("cases.py"))


def test_real_games_are_exact_in_every_style():
    assert re.findall(r"exact (\d+)/10", run("score.py", "--games", "10")) == ["10"] * 5
