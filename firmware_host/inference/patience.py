"""How long a move must stand before it is shown, and before it is settled."""

from __future__ import annotations

import math

import chess

from firmware_host.inference.line import Line, Option
from firmware_host.inference.reading import Reading
from firmware_host.inference.trail import Trail
from firmware_host.inference.worth import loses_piece

# Seconds.
PASSING = 0.45  # a sliding piece holds a sensor for less than this
HESITATING = 2.5  # a hand that stops on its way goes on within this
ASK = 6.0  # a piece that stays away for this long may have landed unseen


def wait_for(reading: Reading, trail: Trail) -> float:
    """For how long after its landing the hand may still be busy with the reading's last move."""
    line, step = reading.line, reading.step
    option, before = line.option, line.parent
    if option is None or before is None or option.castling:
        return 0.0
    if reading.wrong(trail) & option.squares:
        return math.inf  # it is in the air again
    if step.unseen:
        return HESITATING
    if castling := _castling_begun(before, option):
        return math.inf if reading.wrong(trail) & castling.origins else HESITATING
    if option.refilled or step.began == step.done or not _could_go_on(before, option.move):
        return 0.0
    passed = chess.between(option.move.from_square, option.move.to_square)
    if passed and all(trail.landed[square] < step.began for square in chess.scan_forward(passed)):
        return 0.0  # it came through the air
    return HESITATING if loses_piece(before.board, option.move) else PASSING


def _could_go_on(before: Line, move: chess.Move) -> bool:
    origin = move.from_square
    others = before.all_options(chess.BB_SQUARES[origin])
    return any(chess.between(origin, other.move.to_square) >> move.to_square & 1 for other in others)


def _castling_begun(before: Line, option: Option) -> Option | None:
    """The castling that this move of a king or rook could be half of."""
    if not option.origins & (before.board.kings | before.board.castling_rights):
        return None
    return next((c for c in before.castlings() if not option.squares & ~c.squares), None)
