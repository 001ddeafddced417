"""The ways in which a game ends."""

from __future__ import annotations

import chess

from firmware_host.game.record import Result
from firmware_host.inference.line import Line


def by_the_rules(line: Line) -> Result | None:
    outcome = line.outcome()
    return _result(outcome.winner, outcome.termination.name.lower()) if outcome else None


def loss(board: chess.Board, loser: chess.Color, reason: str) -> Result:
    """By resignation or on time. Against an opponent who could never mate, it is a draw."""
    return _result(None if board.has_insufficient_material(not loser) else not loser, reason)


def draw(reason: str) -> Result:
    return _result(None, reason)


def claim(line: Line) -> str | None:
    """The ground on which a draw may be claimed in this position."""
    if line.repetitions() >= 3:
        return "threefold_repetition"
    return "fifty_moves" if line.board.halfmove_clock >= 100 else None


def _result(winner: chess.Color | None, reason: str) -> Result:
    return Result(score="1/2-1/2" if winner is None else "1-0" if winner else "0-1", reason=reason)
