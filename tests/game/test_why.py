import chess
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware_host.game.events import Illegal
from firmware_host.game.why import why_illegal
from tests.support.games import random_game

START = chess.STARTING_FEN


@pytest.mark.parametrize(
    ("fen", "uci", "reason", "words"),
    [
        (START, "e7e5", "not_your_turn", "White moves now"),
        (START, "g1g3", "wrong_way", "A knight"),
        (START, "c1c3", "wrong_way", "only diagonally"),
        (START, "a1a4", "blocked", "on a2"),
        (START, "e2e5", "wrong_way", "A pawn"),
        (START, "e2d3", "wrong_way", "only when it captures"),
        (START, "d1d2", "own_piece", "your own"),
        ("4k3/8/8/8/4p3/4P3/8/4K3 w - -", "e3e4", "blocked", "captures only diagonally"),
        ("4k3/8/8/8/8/4P3/8/4K3 w - -", "e3e5", "wrong_way", "first square"),
        ("4k3/8/8/8/8/4P3/8/4K3 w - -", "e3e2", "wrong_way", "backward"),
        ("4k3/8/8/3pP3/8/8/8/4K3 w - -", "e5d6", "en_passant", "right after"),
        ("4r1k1/8/8/8/8/8/4N3/4K3 w - -", "e2c3", "king_in_check", "shields"),
        ("4r1k1/8/8/8/8/8/P7/4K3 w - -", "a2a3", "king_in_check", "put a piece between"),
        ("3r2k1/8/8/8/8/8/8/4K3 w - -", "e1d1", "king_in_check", "check there"),
        ("4k3/8/8/8/8/8/8/4K2R w - -", "e1g1", "castling_moved", "already moved"),
        ("4k3/8/8/8/8/8/8/RN2K3 w Q -", "e1c1", "castling_blocked", "in the way"),
        ("k3r3/8/8/8/8/8/8/4K2R w K -", "e1g1", "castling_in_check", "while"),
        ("k4r2/8/8/8/8/8/8/4K2R w K -", "e1g1", "castling_through_check", "cross"),
        ("k5r1/8/8/8/8/8/8/4K2R w K -", "e1g1", "castling_into_check", "land"),
    ],
)
def test_each_rule_is_explained(fen, uci, reason, words):
    move = chess.Move.from_uci(uci)
    why = why_illegal(chess.Board(fen), move.from_square, move.to_square)
    assert why.reason == reason
    assert words in why.message.render()


@given(st.integers(0, 10**6))
def test_exactly_the_legal_moves_have_no_objection(seed):
    board = random_game(seed, 30)
    origins = chess.SquareSet(board.occupied)
    allowed = {(a, b) for a in origins for b in chess.SQUARES if a != b and not why_illegal(board, a, b)}
    legal = {(move.from_square, move.to_square) for move in board.legal_moves}
    assert {(a, b) for a, b in allowed if not board.piece_at(b) or board.color_at(b) != board.turn} == legal


@pytest.mark.parametrize(
    ("script", "reason", "illegal", "missing"),
    [
        ("-e2 +e5", "wrong_way", "e5", "e2"),
        ("-b8 +c6", "not_your_turn", "c6", "b8"),
        ("-a1 -a7 +a7", "blocked", "a7", "a1"),
        ("+d4", "stray_piece", "d4", ""),
    ],
)
def test_a_mistake_is_called_once_and_shows_the_way_back(wood, script, reason, illegal, missing):
    before = wood.occupied
    wood.hands(script).wait(20)
    assert [event.reason for event in wood.seen(Illegal)] == [reason]
    assert (wood.lit("illegal"), wood.lit("missing")) == (illegal, missing)
    assert wood.view.problem == wood.seen(Illegal)[0].message
    wood.set(before)
    assert (wood.view.problem, wood.view.lights, wood.moves) == (None, {}, "")
