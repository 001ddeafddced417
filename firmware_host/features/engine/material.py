"""What a player sees at a glance: who has more, a mate in one, a piece to take back, a won ending."""

from __future__ import annotations

from collections.abc import Iterable

import chess

from firmware_host.inference.material import VALUE

CLEAR_LEAD = 3
FEW_POINTS = 6  # A side with no more than this cannot fight back against a clear lead.
ENDING_POINTS = 18  # A game is in its ending once a side has no more than this.
STALLED_PLIES = 12  # With no capture or pawn move for this long, nobody is making progress.


def points(board: chess.Board, colour: chess.Color) -> int:
    return sum(
        VALUE[kind] * board.pieces_mask(kind, colour).bit_count() for kind in range(chess.PAWN, chess.KING)
    )


def lead(board: chess.Board) -> int:
    """For the side to move, in pawns."""
    return points(board, board.turn) - points(board, not board.turn)


def is_ending(board: chess.Board) -> bool:
    return min(points(board, colour) for colour in chess.COLORS) <= ENDING_POINTS


def is_won_ending(board: chess.Board) -> bool:
    """Whether the side to move only has to finish the game. That takes a plan, which a network lacks."""
    theirs = points(board, not board.turn)
    if not theirs:
        return not board.has_insufficient_material(board.turn)
    stalled = is_ending(board) and board.halfmove_clock >= STALLED_PLIES
    return lead(board) >= CLEAR_LEAD and (theirs <= FEW_POINTS or stalled)


def mates_in_one(board: chess.Board, moves: Iterable[chess.Move]) -> list[chess.Move]:
    after, mates = board.copy(stack=False), []
    for move in moves:
        after.push(move)
        if after.is_checkmate():
            mates.append(move)
        after.pop()
    return mates


def just_taken(board: chess.Board) -> chess.Bitboard:
    """The squares on which the opponent's last two moves captured. A check may have come between."""
    past, squares = board.copy(stack=3), chess.BB_EMPTY
    while past.move_stack:
        move = past.pop()
        if past.turn != board.turn and past.is_capture(move):
            squares |= chess.BB_SQUARES[move.to_square]
    return squares & board.occupied_co[not board.turn]
