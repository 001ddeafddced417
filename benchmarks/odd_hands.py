"""The outside scorer's hands at other speeds, and on a board with one bad sensor.

python -m benchmarks.odd_hands HANDS_FOLDER [CASE...]
"""

from __future__ import annotations

import argparse
import importlib
import json
import random
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from firmware_host.trace.replay import replay

Lines = list[dict[str, Any]]
TIMES = ("think", "carry", "dwell", "pause", "gap")


@dataclass(frozen=True)
class Case:
    style: str
    pace: float = 1.0  # multiplies the style's times
    scan_hz: int = 100
    level: int = 0  # what a bad sensor reads at first
    holds: Callable[[random.Random], float] | None = None  # and for how long before it flips


CASES = {
    "fast-50": Case("blitz", 0.5, 50),
    "fast-200": Case("blitz", 0.5, 200),
    "slow-50": Case("children", 3, 50),
    "dead": Case("casual", holds=lambda luck: float("inf")),
    "stuck": Case("casual", level=1, holds=lambda luck: float("inf")),
    "chattering": Case("casual", holds=lambda luck: luck.uniform(0.01, 0.5)),
}


def with_a_bad_sensor(lines: Lines, case: Case, luck: random.Random) -> Lines:
    """Any one of the 64 goes bad, at some time in the first half of the game."""
    if case.holds is None:
        return lines
    header, *body = lines
    bit, t, level, end = (
        1 << luck.randrange(64),
        luck.uniform(0, body[-1]["t"] / 2),
        case.level,
        body[-1]["t"],
    )
    while t < end:
        body.append({"t": t, "level": level})
        t, level = t + case.holds(luck), 1 - level
    broken, true, forced = [header], 0, None
    for line in sorted(body, key=lambda line: line["t"]):
        if "promote" in line:
            broken.append(line)
            continue
        true, forced = int(line["occupied"], 16) if "occupied" in line else true, line.get("level", forced)
        seen = true if forced is None else true & ~bit | bit * forced
        broken.append({"t": line["t"], "occupied": f"{seen:016x}"})
    return broken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder of hands.py and score.py")
    parser.add_argument("cases", nargs="*", default=list(CASES), help=" ".join(CASES))
    parser.add_argument("--games", type=int, default=300)
    arguments = parser.parse_args()
    if not (arguments.folder / "score.py").is_file() or set(arguments.cases) - CASES.keys():
        parser.error(f"give the folder that holds score.py, and cases from: {' '.join(CASES)}")
    sys.path.insert(0, str(arguments.folder))
    hands, scorer = importlib.import_module("hands"), importlib.import_module("score")
    games = scorer.read_games(scorer.GAMES, arguments.games)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "game.jsonl")
        for name in arguments.cases:
            case, score = CASES[name], scorer.Score()
            style = hands.STYLES[case.style]
            times = {key: tuple(case.pace * seconds for seconds in getattr(style, key)) for key in TIMES}
            style = replace(style, scan_hz=case.scan_hz, **times)
            for number, game in enumerate(games):
                truth = hands.Hands(style, f"{name}/{number}").play(
                    game.board(), scorer.moves_to_the_end(game)
                )
                lines = with_a_bad_sensor(truth.lines, case, random.Random(number))
                path.write_text("".join(json.dumps(line) + "\n" for line in lines))
                score.add(str(number), truth, list(replay(path)))
            print(f"{name:11} exact {score.exact}/{score.games}", flush=True)


if __name__ == "__main__":
    main()
