import itertools
import random

import chess
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware_host.sim.hands import MESSY, TIDY, Hands


def script(fen, uci, chess960=False):
    board = chess.Board(fen, chess960=chess960)
    steps = [board.occupied, *(touch.occupied for touch in Hands().move(board, board.parse_uci(uci)))]
    return " ".join(
        ("+" if after > before else "-") + chess.square_name(chess.msb(before ^ after))
        for before, after in itertools.pairwise(steps)
    )


@pytest.mark.parametrize(
    ("fen", "uci", "chess960", "touches"),
    [
        ("4k3/8/8/3p4/4P3/8/8/4K3 w - - 0 1", "e4d5", False, "-e4 -d5 +d5"),
        ("4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 1", "e5d6", False, "-e5 -d5 +d6"),
        ("4k3/8/8/8/3Pp3/8/8/4K3 b - d3 0 1", "e4d3", False, "-e4 -d4 +d3"),
        ("r3k3/8/8/8/8/8/8/4K3 b q - 0 1", "e8c8", False, "-e8 +c8 -a8 +d8"),
        ("4k3/8/8/8/8/8/8/5KR1 w G - 0 1", "f1g1", True, "-f1 -g1 +g1 +f1"),
        ("4k3/8/8/8/8/8/8/6KR w H - 0 1", "g1h1", True, "-g1 -h1 +g1 +f1"),
    ],
)
def test_tidy_gestures(fen, uci, chess960, touches):
    assert script(fen, uci, chess960) == touches


@given(st.integers(0, 959), st.sampled_from([TIDY, MESSY]))
def test_each_touch_is_one_edge_and_each_move_ends_in_its_position(seed, style):
    board, hands, chance = chess.Board.from_chess960_pos(seed), Hands(style, seed), random.Random(seed)
    while board.ply() < 80 and not board.is_game_over():
        move = next(board.generate_castling_moves(), None) or chance.choice(list(board.legal_moves))
        touches = hands.move(board, move)
        steps = [board.occupied, *(touch.occupied for touch in touches)]
        assert all((before ^ after).bit_count() == 1 for before, after in itertools.pairwise(steps))
        board.push(move)
        assert (touches[-1].pieces, touches[-1].held) == (board.piece_map(), ())
