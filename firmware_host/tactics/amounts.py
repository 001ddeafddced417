"""Says how much material a line wins, loses or misses. Each piece has whole sentences of its own."""

from __future__ import annotations

from collections.abc import Mapping

import chess

from firmware_host.tactics.material import Win
from firmware_host.words import Message, msg, msg_n

_Sentences = Mapping[chess.PieceType, Message]
_Prices = Mapping[tuple[chess.PieceType, ...], Message]
LOSES_MATERIAL = msg("This move loses material.")
MISSES_MATERIAL = msg("This move misses the chance to win material.")
_WINS = {
    chess.PAWN: msg("That wins a pawn."),
    chess.KNIGHT: msg("That wins a knight."),
    chess.BISHOP: msg("That wins a bishop."),
    chess.ROOK: msg("That wins a rook."),
    chess.QUEEN: msg("That wins the queen."),
}
_LOSES = {
    chess.PAWN: msg("This move loses a pawn."),
    chess.KNIGHT: msg("This move loses a knight."),
    chess.BISHOP: msg("This move loses a bishop."),
    chess.ROOK: msg("This move loses a rook."),
    chess.QUEEN: msg("This move loses the queen."),
}
_MISSES = {
    chess.PAWN: msg("This move misses the chance to win a pawn."),
    chess.KNIGHT: msg("This move misses the chance to win a knight."),
    chess.BISHOP: msg("This move misses the chance to win a bishop."),
    chess.ROOK: msg("This move misses the chance to win a rook."),
    chess.QUEEN: msg("This move misses the chance to win the queen."),
}
_COSTS: _Prices = {
    (chess.PAWN,): msg("The price is only a pawn."),
    (chess.PAWN, chess.PAWN): msg("The price is only two pawns."),
    (chess.KNIGHT,): msg("The price is only a knight."),
    (chess.BISHOP,): msg("The price is only a bishop."),
    (chess.ROOK,): msg("The price is only a rook."),
}
_RETURNS: _Prices = {
    (chess.PAWN,): msg("It gets only a pawn in return."),
    (chess.PAWN, chess.PAWN): msg("It gets only two pawns in return."),
    (chess.KNIGHT,): msg("It gets only a knight in return."),
    (chess.BISHOP,): msg("It gets only a bishop in return."),
    (chess.ROOK,): msg("It gets only a rook in return."),
}


def won(win: Win) -> list[Message]:
    words = msg_n("That wins material worth {n} pawn.", "That wins material worth {n} pawns.", win.pawns)
    return (_by_name(win, _WINS, _COSTS) or [words]) if win.forced else [msg("That wins material.")]


def lost(win: Win) -> list[Message]:
    """`win` is the opponent's."""
    words = msg_n(
        "This move loses material worth {n} pawn.", "This move loses material worth {n} pawns.", win.pawns
    )
    return (_by_name(win, _LOSES, _RETURNS) or [words]) if win.forced else [LOSES_MATERIAL]


def missed(win: Win) -> list[Message]:
    words = msg_n(
        "This move misses the chance to win material worth {n} pawn.",
        "This move misses the chance to win material worth {n} pawns.",
        win.pawns,
    )
    if not win.forced:
        return [MISSES_MATERIAL]
    return _by_name(win, _MISSES, _COSTS) or [words]


def _by_name(win: Win, taken: _Sentences, given: _Prices) -> list[Message]:
    """A single piece is named, or else a queen that comes free. Pawns that fall with it go unsaid."""
    pieces = [kind for kind in win.taken if kind != chess.PAWN] or win.taken
    if win.promotes or not pieces or (len(pieces) > 1 and (win.given or pieces[-1] != chess.QUEEN)):
        return []
    if win.given and win.given not in given:
        return []
    return [taken[pieces[-1]], given[win.given]] if win.given else [taken[pieces[-1]]]
