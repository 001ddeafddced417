import chess
import pytest

from benchmarks.gestures import gestures_in, performances
from tests.support.needs import shared
from tests.support.wood import START

ONCE = "-e1 -e8 +e1 +e8"


def found(script):
    """`-e2` lifts and `+e4` places, 0.3 s apart, and a number changes that by seconds."""
    t, occupied, lines = 2.0, START, [{"t": 0.0, "occupied": f"{START:x}"}]
    for word in script.split():
        if word[1:2].isalpha():
            t, occupied = t + 0.3, occupied ^ chess.BB_SQUARES[chess.parse_square(word[1:])]
            lines.append({"t": t, "occupied": f"{occupied:x}"})
        else:
            t += float(word)
    return [name.removesuffix("Wanted") for _, name in gestures_in(lines)]


@pytest.mark.parametrize(
    ("script", "gestures"),
    [
        (ONCE, ["Shortcut"]),
        (f"{ONCE} -e1 -e8", ["Shortcut", "Menu"]),
        (f"{ONCE} 4 {ONCE}", ["Shortcut", "Shortcut"]),
        ("-e1 -e8 10 +e1 +e8", []),
        ("-e1 +e1 -e8 +e8", []),
        ("-e1 -e8 -d1 +d1 +e1 +e8", []),
    ],
)
def test_both_kings_once_and_twice(script, gestures):
    assert found(script) == gestures


@pytest.mark.slow
def test_no_simulated_hands_make_a_gesture():
    played = list(performances(shared("hands/hands.py").parent, 1))
    assert len(played) >= 11
    assert [name for name, _, lines in played if gestures_in(lines)] == []


def test_kings_that_stand_close_and_rise_together_open_the_menu_but_ask_nothing():
    walk = "-e2 +e4 -e7 +e5 -e1 +e2 -e8 +e7 -e2 +d3 -e7 +d6 -d3 +c4 -d6 +c6 3"
    together = "-c4 -0.25 -c6"
    assert found(f"{walk} {together} +c4 +c6") == []
    assert found(f"{walk} {together} +c4 +c6 {together}") == ["Menu"]
