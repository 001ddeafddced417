"""Gestures, at several speeds."""

import pytest

from firmware_host.game.events import Illegal, Moved, Undone

CAPTURE = "rnbqkbnr/ppp1pppp/8/3p4/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2"
CASTLING = "r3k2r/pp4pp/8/8/8/8/PP4PP/R3K2R w KQkq - 0 1"
PASSANT = "6k1/7p/8/1pP5/8/8/8/6K1 w - b6 0 2"
PROMOTION = "1r6/2P4p/7k/8/8/8/P7/4K3 w - - 0 1"
VICTIMS = "6k1/7p/2n1b3/8/3N4/8/P7/6K1 w - - 0 1"
GESTURES = {
    "slide": (None, "-d2 +d3 -d3 +d4", "d2d4"),
    "slide that lands before it lifts": (None, "+d3 -d2 +d4 -d3", "d2d4"),
    "dragged knight": (None, "-g1 +f3 -f3 +h3", "g1h3"),
    "change of mind": (None, "-d2 +d4 | -d4 +d3 | -d7 +d5", "d2d3 d7d5"),
    "reply lifted early": (None, "-d2 -d7 +d4 +d5", "d2d4 d7d5"),
    "reply lands first": (None, "-d2 -g8 +f6 +d4", "d2d4 g8f6"),
    "capture, attacker first": (CAPTURE, "-e4 -d5 +d5", "e4d5"),
    "capture, victim first": (CAPTURE, "-d5 -e4 +d5", "e4d5"),
    "recapture begun early": (CAPTURE, "-e4 -d5 -d8 +d5 -d5 +d5", "e4d5 d8d5"),
    "two unseen captures": (CAPTURE, "-e4 | -d8 | -b1 +c3", "e4d5 d8d5 b1c3"),
    "victim lifted and spared": (CAPTURE, "-e4 -d5 +e4 +d5 | -g1 +f3", "g1f3"),
    "castling": (CASTLING, "-e1 +c1 -a1 +d1", "e1c1"),
    "castling, rook first": (CASTLING, "-a1 +d1 -e1 +c1", "e1c1"),
    "castling, both lifted": (CASTLING, "-e1 -h1 +f1 +g1", "e1g1"),
    "castling, both slide": (CASTLING, "-a1 +b1 -b1 +c1 -c1 +d1 -e1 +c1", "e1c1"),
    "en passant, victim last": (PASSANT, "-c5 +b6 | -b5", "c5b6"),
    "recapture begun before en passant is done": (
        "6k1/p6p/8/1pP5/8/8/8/6K1 w - b6 0 2",
        "-c5 +b6 -b6 -b5 -a7 +b6",
        "c5b6 a7b6",
    ),
    "en passant taken back": (PASSANT, "-c5 +b6 -b5 | -b6 +c5 | +b5", ""),
    "promotion by capture": (PROMOTION, "-c7 -b8 +b8", "c7b8q"),
    "promotion, new piece first": (PROMOTION, "+c8 | -c7", "c7c8q"),
    "slide to an unseen capture": (
        "4k3/7p/8/8/r7/8/8/R3K3 w - - 0 1",
        "-a1 +a2 -a2 +a3 -a3 | -h7 +h6",
        "a1a4 h7h6",
    ),
    "promotion taken back": (PROMOTION, "-c7 +c8 | -c8 +c7 | -a2 +a3", "a2a3"),
    "knight shown by its jump": (PROMOTION, "-c7 +c8 | -b8 +b2 | -c8 +e7", "c7c8n b8b2 c8e7"),
    "unseen victim shown by later play": (
        VICTIMS,
        "-d4 | -h7 +h6 | -a2 +a3 | -e6 +d5",
        "d4c6 h7h6 a2a3 e6d5",
    ),
    "the other unseen victim": (VICTIMS, "-d4 | -h7 +h6 | -a2 +a3 | -c6 +a5", "d4e6 h7h6 a2a3 c6a5"),
    "four takebacks": (
        None,
        "-e2 +e4 | -e7 +e5 | -g1 +f3 | -b8 +c6 | -f1 +c4 | -c4 +f1 -c6 +b8 -f3 +g1 -e5 +e7",
        "e2e4",
    ),
    "takeback, then another square": (None, "-g1 +f3 | -e7 +e5 | -e5 +e7 | -f3 +h3 | -d7 +d5", "g1h3 d7d5"),
}


@pytest.mark.parametrize("pace", [0.08, 0.4, 0.65])
@pytest.mark.parametrize(("fen", "script", "moves"), GESTURES.values(), ids=GESTURES)
def test_a_gesture_is_read_with_no_alarm(wood, fen, script, moves, pace):
    if fen:
        wood.start(fen)
    wood.hands(script.replace(" -", f" {pace} -").replace(" +", f" {pace} +")).wait(3)
    assert (wood.moves, wood.seen(Illegal)) == (moves, [])


def test_a_move_through_the_air_is_shown_at_once(wood):
    assert wood.hands("-e2 +e4 0.01").moves == "e2e4"


def test_a_sliding_piece_makes_no_move_on_its_way(wood):
    wood.play("e2e4 e7e5").hands("-f1 0.1 +e2 0.3 -e2 0.3 +d3 0.3 -d3 0.3 +c4 1")
    assert [event.san for event in wood.seen(Moved)] == ["e4", "e5", "Bc4"]


def test_a_slide_that_stops_is_corrected_and_was_never_settled(wood):
    wood.hands("-e2 +e3 1.5")
    assert (wood.moves, wood.view.settled) == ("e2e3", 0)
    wood.hands("-e3 +e4 3")
    assert (wood.moves, wood.view.settled, len(wood.seen(Undone))) == ("e2e4", 1, 1)


def test_a_reply_settles_the_move_before_it(wood):
    wood.hands("-e2 +e3 -e7 +e6 0.5")
    assert (wood.moves, wood.view.settled) == ("e2e3 e7e6", 1)


def test_a_piece_held_for_a_minute_has_captured_nothing(wood):
    wood.start(CAPTURE).hands("-e4 60 +e5 1")
    assert [event.san for event in wood.seen(Moved)] == ["e5"]


def test_en_passant_begun_while_the_pawn_still_slides_is_no_plain_capture(wood):
    wood.start("6k1/2p4p/8/3P4/8/8/8/6K1 b - - 0 1").hands(
        "-c7 0.05 +c6 0.02 -d5 0.03 -c6 0.05 +c5 0.2 -c5 +c6 |"
    )
    assert wood.moves == "c7c5 d5c6"


def test_a_recapture_at_a_machines_pace_is_no_ringing_reed(wood):
    wood.start(CAPTURE).hands("-d5 0.03 -e4 0.03 +d5 0.03 -d5 0.03 -d8 0.03 +d5 |")
    assert wood.moves == "e4d5 d8d5"


def test_a_slide_into_a_waiting_capture_is_not_split_in_two_moves(wood):
    wood.start("6k1/8/1b6/8/8/8/7P/4R2K w - - 0 1")
    assert wood.hands("-e1 0.1 -b6 0.13 +e2 0.05 -e2 0.04 +e3 0.13 -e3 0.05 +e3 |").moves == "e1e3 b6e3"


def test_a_repetition_with_overlapping_hands_is_not_taken_for_fidgeting(wood):
    wood.start("7k/8/8/2b5/8/8/P6K/8 b - - 0 1")
    wood.hands("-c5 0.07 -h2 0.1 +b6 0.16 +h3 0.12 -b6 0.12 -h3 0.14 +c5 0.14 +h2 |")
    assert wood.moves == "c5b6 h2h3 b6c5 h3h2"


def test_straightening_a_piece_further_along_the_line_makes_no_capture_of_it(wood):
    wood.start("6k1/8/7p/8/2n5/8/8/2B1R1K1 w - - 0 1").hands(
        "-c1 +e3 | -h6 +h6 | -c4 -e3 +e3 | -e1 -e3 +e3 |"
    )
    assert wood.moves == "c1e3 c4e3 e1e3"
