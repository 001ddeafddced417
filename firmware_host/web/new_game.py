"""The body of `POST /api/games`, and the game that it asks for."""

from __future__ import annotations

import random
from typing import Literal

import chess
from pydantic import Field, field_validator

from firmware_host.game.record import MAX_LEVEL, Player, Record, TimeControl, Value
from firmware_host.web.api import Rejected
from firmware_host.words import Message, msg

Kind = Literal["human", "engine"]
_IMPOSSIBLE = (
    (
        chess.STATUS_MISSING_KING | chess.STATUS_TOO_MANY_KINGS,
        msg("Each side needs exactly one king."),
    ),
    (chess.STATUS_PAWNS_ON_BACKRANK, msg("A pawn cannot stand on the first or the last rank.")),
    (chess.STATUS_OPPOSITE_CHECK, msg("The side that has just moved cannot be in check.")),
    (~chess.STATUS_VALID, msg("No game of chess can reach this position.")),
)


class NewGame(Value):
    white: Kind = "human"
    black: Kind = "human"
    white_name: str = Field("", max_length=60)
    black_name: str = Field("", max_length=60)
    level: int = Field(Player.model_fields["level"].default, ge=1, le=MAX_LEVEL)
    clock: TimeControl | None = None
    chess960: bool = False
    fen: str | None = Field(None, max_length=200)

    @field_validator("clock")
    @classmethod
    def _has_time(cls, clock: TimeControl | None) -> TimeControl | None:
        if clock and not clock.seconds:
            raise ValueError("seconds must be more than 0; leave clock out to play without one")
        return clock

    def record(self) -> Record:
        board = self._board()
        return Record(
            fen=board.fen(),
            chess960=board.chess960,
            white=Player(kind=self.white, name=self.white_name.strip(), level=self.level),
            black=Player(kind=self.black, name=self.black_name.strip(), level=self.level),
            control=self.clock,
        )

    def _board(self) -> chess.Board:
        if self.fen and self.fen.strip():
            return _position(self.fen, chess960=self.chess960)
        return chess.Board.from_chess960_pos(random.randrange(960)) if self.chess960 else chess.Board()


def _position(fen: str, *, chess960: bool) -> chess.Board:
    """Takes a FEN as people paste it: cut short, in quotes, or with the underscores of a lichess address."""
    text = " ".join(fen.replace("_", " ").split()).removeprefix("[FEN ").strip("\"'[]\ufeff")
    try:
        board = chess.Board(text, chess960=chess960)
    except ValueError:
        example = "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1"
        raise _refusal(msg("That position is not a FEN. A FEN looks like this: {fen}", fen=example)) from None
    if len(text.split()) < 3:  # nothing was said about castling, so whoever stands at home may
        board.castling_rights = chess.BB_CORNERS
    elif board.castling_rights != board.clean_castling_rights() and not chess960:
        shuffled = chess.Board(text, chess960=True)
        if shuffled.castling_rights == shuffled.clean_castling_rights():
            raise _refusal(msg("Those castling rights need Chess960. Choose Chess960, or remove them."))
    board = chess.Board(board.fen(), chess960=chess960)  # without rights that the pieces do not bear out
    for status, reason in _IMPOSSIBLE:
        if board.status() & status:
            raise _refusal(reason)
    if board.is_game_over():
        raise _refusal(msg("In this position the game is already over."))
    if board.fullmove_number > 9999:
        raise _refusal(msg("No game of chess can reach this position."))
    return board


def _refusal(reason: Message) -> Rejected:
    return Rejected(400, reason, field="fen")
