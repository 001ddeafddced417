"""What a `MoveReader` reports. `t` is on the clock of the readings."""

from __future__ import annotations

from dataclasses import dataclass

import chess


@dataclass(frozen=True, slots=True)
class Moved:
    """A move joined the game. It is provisional until a `Settled` covers it."""

    t: float
    move: chess.Move


@dataclass(frozen=True, slots=True)
class Undone:
    """The last move left the game: a takeback or a correction."""

    t: float


@dataclass(frozen=True, slots=True)
class Settled:
    """The game's first `plies` moves are beyond doubt."""

    t: float
    plies: int


@dataclass(frozen=True, slots=True)
class Illegal:
    """A piece has been left on `square`, where it may not go. `origin` is where it came from, if known."""

    t: float
    origin: chess.Square | None
    square: chess.Square


@dataclass(frozen=True, slots=True)
class NewGame:
    """The pieces were set up again, and the reader now follows a standard game from its start."""

    t: float


Event = Moved | Undone | Settled | Illegal | NewGame
