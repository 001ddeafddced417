"""Why a square is lit. A square has one role: of those that apply, the one listed first."""

from __future__ import annotations

import enum


class Role(enum.StrEnum):
    ILLEGAL = "illegal"  # holds a piece that does not belong there
    MISSING = "missing"  # wants a piece
    LIFTED = "lifted"  # where the piece in hand came from
    DANGER = "danger"  # a legal target where the piece would be lost
    CAPTURE = "capture"
    TARGET = "target"
    FROM = "from"  # the opponent's move, for the player to carry out
    TO = "to"
    CHOICE = "choice"  # an option to pick, or a piece to lift: menu, pairing, lessons
    HINT = "hint"
    CHECK = "check"
    CHECKER = "checker"
    RESULT = "result"
    LOW_TIME = "low-time"  # the king of a player who is short of time
    LAST = "last"
