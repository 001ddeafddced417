"""The table at one moment, for whatever shows, stores or forwards it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import chess

from firmware_host.game.record import Record
from firmware_host.lights.roles import Role
from firmware_host.words import Message

Phase = Literal["setup", "playing", "over", "suspended"]


@dataclass(frozen=True, slots=True)
class ClockFace:
    """Seconds left at the time `at`. The `running` side's time falls from then, once `delay` is used up."""

    white: float
    black: float
    running: chess.Color | None
    at: float
    delay: float = 0.0
    paused: bool = False

    def left(self, colour: chess.Color, now: float) -> float:
        used = max(0.0, now - self.at - self.delay) if colour == self.running else 0.0
        return max(0.0, (self.white if colour else self.black) - used)


@dataclass(frozen=True, slots=True)
class Choice:
    """One of several lines that fit the sensors. `Choose(moves=choice.moves)` picks it."""

    san: str  # the moves in which it differs from the others
    moves: tuple[str, ...]  # the whole game


@dataclass(frozen=True, slots=True)
class View:
    game: int  # counts up with each `Start`, `Resume` and new game on the wood
    phase: Phase  # `suspended` is under an exclusive overlay
    record: Record  # with the opponent's move once it is chosen
    sans: tuple[str, ...]
    position: chess.Board  # after the whole record, without a move stack; shared, so copy before pushing
    wood: chess.Board  # after the `played` moves: what should stand on the board now
    played: int  # how many of the record's moves have been carried out on the wood
    settled: int  # how many are beyond doubt; the rest are provisional
    occupied: chess.Bitboard  # debounced, in the game's squares
    lights: Mapping[chess.Square, Role]
    status: Message  # what the board waits for, or how the game ended
    problem: Message | None  # why the pieces may not stand as they do
    clock: ClockFace | None
    choices: tuple[Choice, ...]
    promotion: bool  # `Promote` would be accepted now
    claim: str | None  # `threefold_repetition` or `fifty_moves`, when a draw may be claimed
    faults: Mapping[chess.Square, Message]  # sensors that are played around
    may_help: bool  # false in a game on lichess
