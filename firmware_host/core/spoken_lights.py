"""Any lights in words, by their squares, for a board without LEDs, a small display, or a blind player."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import chess

from firmware_host.core.mode import Pieces, squares_of
from firmware_host.lights.roles import Role
from firmware_host.words import Message, msg

MOST_NAMED = 12  # Where more pieces than this must go, only this number is named at a time.

# Slovenian declines a piece's name, so each piece has its own sentences: for one square, and for several.
_PUT = {
    "K": (msg("Put the white king on {square}."), None),
    "Q": (msg("Put a white queen on {square}."), msg("Put white queens on {squares}.")),
    "R": (msg("Put a white rook on {square}."), msg("Put white rooks on {squares}.")),
    "B": (msg("Put a white bishop on {square}."), msg("Put white bishops on {squares}.")),
    "N": (msg("Put a white knight on {square}."), msg("Put white knights on {squares}.")),
    "P": (msg("Put a white pawn on {square}."), msg("Put white pawns on {squares}.")),
    "k": (msg("Put the black king on {square}."), None),
    "q": (msg("Put a black queen on {square}."), msg("Put black queens on {squares}.")),
    "r": (msg("Put a black rook on {square}."), msg("Put black rooks on {squares}.")),
    "b": (msg("Put a black bishop on {square}."), msg("Put black bishops on {squares}.")),
    "n": (msg("Put a black knight on {square}."), msg("Put black knights on {squares}.")),
    "p": (msg("Put a black pawn on {square}."), msg("Put black pawns on {squares}.")),
}
_STANDS = {
    "K": (msg("White king on {square}."), None),
    "Q": (msg("White queen on {square}."), msg("White queens on {squares}.")),
    "R": (msg("White rook on {square}."), msg("White rooks on {squares}.")),
    "B": (msg("White bishop on {square}."), msg("White bishops on {squares}.")),
    "N": (msg("White knight on {square}."), msg("White knights on {squares}.")),
    "P": (msg("White pawn on {square}."), msg("White pawns on {squares}.")),
    "k": (msg("Black king on {square}."), None),
    "q": (msg("Black queen on {square}."), msg("Black queens on {squares}.")),
    "r": (msg("Black rook on {square}."), msg("Black rooks on {squares}.")),
    "b": (msg("Black bishop on {square}."), msg("Black bishops on {squares}.")),
    "n": (msg("Black knight on {square}."), msg("Black knights on {squares}.")),
    "p": (msg("Black pawn on {square}."), msg("Black pawns on {squares}.")),
}
_TAKE_OFF = msg("Take the piece off {square}."), msg("Take the pieces off {squares}.")
_PUT_ANY = msg("A piece belongs on {square}."), msg("Pieces belong on {squares}.")
# Each sentence must be true wherever its role is used. At a stalemate, `CHECKER` gives no check.
_MARKED = {
    Role.TARGET: msg("It can go to {squares}."),
    Role.CAPTURE: msg("It can capture on {squares}."),
    Role.FAIR: msg("There is a better move than going to {squares}."),
    Role.DANGER: msg("There is danger on {squares}."),
    Role.FROM: msg("Move from {squares}."),
    Role.TO: msg("Move to {squares}."),
    Role.CHOICE: msg("Look at {squares}."),
    Role.HINT: msg("The hint points to {squares}."),
    Role.CHECK: msg("The king on {squares} is in check."),
    Role.CHECKER: msg("The attack comes from {squares}."),
    Role.RESULT: msg("The result is marked on {squares}."),
    Role.LOW_TIME: msg("Time is short for the king on {squares}."),
    Role.LAST: msg("The last move touched {squares}."),
}

Lights = Mapping[chess.Square, Role]


def lights_in_words(lights: Lights, pieces: Pieces) -> list[Message]:
    """`pieces` should stand on the board, and give the names. What must be put right comes first."""
    return [sentence for sentence, _ in sentences_with_squares(lights, pieces)]


def sentences_with_squares(lights: Lights, pieces: Pieces) -> Iterator[tuple[Message, chess.Bitboard]]:
    """Each sentence comes with the lit squares that it names."""
    lit = {role: squares_of({s: None for s in lights if lights[s] is role}) for role in set(lights.values())}
    unnamed = lit.get(Role.MISSING, 0) & ~squares_of(pieces)
    if lit.get(Role.ILLEGAL, 0).bit_count() == lit.get(Role.MISSING, 0).bit_count() == 1 and unnamed:
        yield _move(lit.pop(Role.ILLEGAL), lit.pop(Role.MISSING))  # It is the second half of a castling.
    if surplus := lit.get(Role.ILLEGAL):
        first = sum(chess.BB_SQUARES[s] for s in list(chess.scan_forward(surplus))[:MOST_NAMED])
        yield _filled(_TAKE_OFF, first), first
    if missing := lit.get(Role.MISSING):
        yield from _by_kind(_PUT, pieces, missing)
        if unnamed:
            yield _filled(_PUT_ANY, unnamed), unnamed
    for square in chess.scan_forward(lit.get(Role.LIFTED, 0)):
        yield piece_on(pieces.get(square), square), chess.BB_SQUARES[square]
    if lit.get(Role.FROM, 0).bit_count() == lit.get(Role.TO, 0).bit_count() == 1:
        yield _move(lit.pop(Role.FROM), lit.pop(Role.TO))
    for role, sentence in _MARKED.items():
        if squares := lit.get(role):
            # With no piece in hand, only the victim of an opponent's en passant is lit as a capture.
            victim = role is Role.CAPTURE and Role.LIFTED not in lit and Role.TO in lights.values()
            yield _filled(_TAKE_OFF, squares) if victim else sentence.fill(squares=_names(squares)), squares


def piece_on(piece: chess.Piece | None, square: chess.Square) -> Message:
    if piece is None:
        return msg("I do not know the piece on {square}.", square=chess.square_name(square))
    return _filled(_STANDS[piece.symbol()], chess.BB_SQUARES[square])


def position_in_words(pieces: Pieces) -> list[Message]:
    """White's pieces come first, from the king down to the pawns."""
    return [sentence for sentence, _ in _by_kind(_STANDS, pieces, chess.BB_ALL)]


def _move(origin: chess.Bitboard, target: chess.Bitboard) -> tuple[Message, chess.Bitboard]:
    words = msg("Move the piece from {origin} to {square}.", origin=_names(origin), square=_names(target))
    return words, origin | target


def _by_kind(
    sentences: Mapping[str, tuple[Message, Message | None]], pieces: Pieces, among: chess.Bitboard
) -> Iterator[tuple[Message, chess.Bitboard]]:
    for symbol, forms in sentences.items():
        if squares := among & squares_of(
            {s: None for s, piece in pieces.items() if piece.symbol() == symbol}
        ):
            yield _filled(forms, squares), squares


def _filled(forms: tuple[Message, Message | None], squares: chess.Bitboard) -> Message:
    one, several = forms
    if several and squares.bit_count() > 1:
        return several.fill(squares=_names(squares))
    return one.fill(square=_names(squares))


def _names(squares: chess.Bitboard) -> str:
    """
    >>> _names(chess.BB_B1 | chess.BB_A2)
    'a2, b1'
    """
    return ", ".join(sorted(chess.square_name(square) for square in chess.scan_forward(squares)))
