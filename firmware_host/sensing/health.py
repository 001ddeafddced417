"""Notices sensors that change in a way that no hand would make them."""

from __future__ import annotations

from collections import deque

import chess

ONE_TOUCH = 0.06  # seconds within which a square's changes count as one
# So many changes, within so many seconds:
BURST = 14, 1.5  # are too quick for a hand
ASIDE = 10, 30.0  # are too many beside a game that goes on elsewhere
HAUNTED = 5, 30.0  # are too many for a square on which a piece appears from nowhere
NAG = 40, 120.0  # are too many with nothing else going on
CALM = 10  # a sensor is trusted again after this many of its usual gaps in silence
CALM_SECONDS = 0.5, 20.0  # at least, at most
FLOOD = 5  # this many at once are not bad sensors, but floating inputs


class Health:
    def __init__(self) -> None:
        self.chattering: chess.Bitboard = 0
        self._flips = [deque[float](maxlen=NAG[0]) for _ in chess.SQUARES]  # that no move accounts for
        self._calm_at: dict[chess.Square, float] = {}
        self._last, self._in_a_row = -1, 0

    @property
    def flooded(self) -> bool:
        return len(self._calm_at) >= FLOOD

    @property
    def deadline(self) -> float | None:
        return min(self._calm_at.values(), default=None)

    def flip(self, t: float, squares: chess.Bitboard, *, lost: bool, in_game: bool) -> None:
        """`lost` is when no position stands. Outside a game, as in a lesson, only a burst counts."""
        for square in chess.scan_forward(squares):
            flips = self._flips[square]
            if flips and t - flips[-1] < ONE_TOUCH:
                continue
            flips.append(t)
            self._last, self._in_a_row = square, self._in_a_row + 1 if square == self._last else 1
            nags = in_game and (lost or self._in_a_row >= NAG[0]) and self._exceeds(square, t, NAG)
            if nags or square in self._calm_at or self._exceeds(square, t, BURST):
                self._distrust(square)

    def moved(self, t: float, squares: chess.Bitboard) -> None:
        """A move accounts for what these squares did."""
        for square, flips in enumerate(self._flips):
            if squares >> square & 1 and square not in self._calm_at:
                flips.clear()
            elif len(flips) >= ASIDE[0] and self._exceeds(square, t, ASIDE):
                self._distrust(square)
        self.advance(t)  # a square that has long been quiet is not held to account now

    def appeared(self, t: float, square: chess.Square) -> None:
        """A piece stands on this square, and none is missing."""
        if self._exceeds(square, t, HAUNTED):
            self._distrust(square)

    def since(self, square: chess.Square) -> float:
        """About when a chattering sensor began to."""
        return self._flips[square][0]

    def advance(self, t: float) -> None:
        for square in [square for square, due in self._calm_at.items() if due <= t]:
            del self._calm_at[square]
            self._flips[square].clear()
            self.chattering &= ~chess.BB_SQUARES[square]

    def _exceeds(self, square: chess.Square, t: float, limit: tuple[int, float]) -> bool:
        flips = self._flips[square]
        return len(flips) >= limit[0] and t - flips[-limit[0]] < limit[1]

    def _distrust(self, square: chess.Square) -> None:
        flips = self._flips[square]
        count = min(len(flips), ASIDE[0])
        gap = (flips[-1] - flips[-count]) / count
        self._calm_at[square] = flips[-1] + min(max(CALM * gap, CALM_SECONDS[0]), CALM_SECONDS[1])
        self.chattering |= chess.BB_SQUARES[square]
