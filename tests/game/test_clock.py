import chess
import pytest

from firmware_host.game.commands import Pause, Reply, Resume
from firmware_host.game.record import Player, TimeControl
from tests.support.wood import Wood


def left(wood):
    return tuple(round(wood.view.clock.left(colour, wood.t), 1) for colour in chess.COLORS)


def timed(wood, fen=chess.STARTING_FEN, **control):
    return wood.start(fen, control=TimeControl(**{"seconds": 60, **control}))


@pytest.mark.parametrize(
    ("control", "times"), [({}, (57, 55)), ({"increment": 2}, (59, 57)), ({"delay": 4}, (60, 59))]
)
def test_the_first_move_starts_the_clock_and_each_landing_switches_it(wood, control, times):
    timed(wood, **control).hands("100 -e2 1 +e4 4 -e7 1 +e5 3")
    assert left(wood) == times


def test_a_move_that_waits_to_be_shown_is_timed_from_its_landing(wood):
    timed(wood).hands("-e2 +e4 4 -e7 1 +e6 3")
    assert left(wood) == (57, 55)


def test_a_corrected_move_corrects_the_clock(wood):
    timed(wood).hands("-e2 +e4 4 -e7 1 +e6 2 -e6 1 +e5 1")
    assert (wood.moves, left(wood)) == ("e2e4 e7e5", (59, 52))


def test_after_a_takeback_both_have_the_time_they_had(wood):
    timed(wood, increment=5).hands("-e2 +e4 4 -e7 1 +e5 9 -e5 1 +e7 2")
    assert left(wood) == (65, 53)


def test_a_pause_ends_with_the_next_move(wood):
    timed(wood).hands("-e2 +e4 5").hub.submit(Pause())
    assert left(wood.wait(600)) == (60, 55)
    assert left(wood.hands("-e7 +e5 2")) == (58, 55)


def test_low_time_lights_the_king_and_a_fallen_flag_loses(wood):
    timed(wood).hands("-e2 +e4 49")
    assert wood.lit("low-time") == ""
    assert wood.wait(2).lit("low-time") == "e8"
    result = wood.wait(10).hands("-e7 +e5 |").view.record.result
    assert (result.score, result.reason, wood.moves, left(wood)) == ("1-0", "timeout", "e2e4", (60, 0))


def test_a_flag_is_a_draw_against_a_bare_king(wood):
    timed(wood, "k6r/8/8/8/8/8/8/1K6 w - - 0 1").play("b1b2").wait(61)
    assert wood.view.record.result.score == "1/2-1/2"


def test_a_move_that_lands_just_in_time_counts(wood):
    timed(wood).hands("-e2 +e4 59 -e7 0.8 +e6 1")
    assert (wood.moves, wood.view.record.result) == ("e2e4 e7e6", None)


def test_carrying_out_the_engines_move_is_on_nobodys_clock(wood):
    wood.start(control=TimeControl(seconds=60), black=Player(kind="engine")).hands("-e2 +e4 2")
    wood.hub.submit(Reply(uci="e7e5", fen=wood.view.position.fen()))
    assert left(wood.hands("30 -e7 +e5 1")) == (59, 58)


def test_after_a_restart_the_clock_waits_for_the_first_touch(wood, tmp_path):
    record = timed(wood).hands("-e2 +e4 5").view.record
    again = Wood(tmp_path, wood.occupied)
    again.hub.submit(Resume(record=record))
    assert left(again.power_on().wait(600)) == (60, 55)
    assert left(again.hands("-e7 1 +e5 1")) == (59, 54)
