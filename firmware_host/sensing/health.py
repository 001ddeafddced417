"""Notices sensors that change more often than any hand would make them."""

from __future__ import annotations

from collections import deque

import chess

BOUNCE = 0.015  # seconds within which a square's changes count as one
BURST, BURST_SECONDS = 16, 1.5  # so many changes in so short a time are no hand's
NAG, NAG_SECONDS = 40, 120.0  # nor are so many, with no move to show for them
CALM = 10  # a sensor is trusted again after this many of its usual gaps in silence
CALM_SECONDS = (0.5, 20.0)  # at least, at most
FLOOD = 5  # this many at once are not bad sensors, but floating inputs


class Health:
    def __init__(self) -> None:
        self.chattering: chess.Bitboard = 0
        self._flips = [deque[float](maxlen=NAG) for _ in chess.SQUARES]
        self._calm_at: dict[chess.Square, float] = {}

    @property
    def flooded(self) -> bool:
        return len(self._calm_at) >= FLOOD

    @property
    def deadline(self) -> float | None:
        return min(self._calm_at.values(), default=None)

    def flip(self, t: float, squares: chess.Bitboard, *, in_game: bool) -> None:
        """Outside a game there are no moves to excuse a busy square, so only a burst counts."""
        for square in chess.scan_forward(squares):
            flips = self._flips[square]
            if flips and t - flips[-1] < BOUNCE:
                continue
            flips.append(t)
            while not in_game and len(flips) > BURST:
                flips.popleft()
            if len(flips) < BURST:
                continue
            burst = t - flips[-BURST]
            nags = len(flips) == NAG and t - flips[0] < NAG_SECONDS
            if burst < BURST_SECONDS or nags or square in self._calm_at:
                self._calm_at[square] = t + min(max(CALM * burst / BURST, CALM_SECONDS[0]), CALM_SECONDS[1])
                self.chattering |= chess.BB_SQUARES[square]

    def excuse(self, squares: chess.Bitboard) -> None:
        """A move accounts for what these squares did."""
        for square in chess.scan_forward(squares & ~self.chattering):
            self._flips[square].clear()

    def advance(self, t: float) -> None:
        for square in [square for square, due in self._calm_at.items() if due <= t]:
            del self._calm_at[square]
            self._flips[square].clear()
            self.chattering &= ~chess.BB_SQUARES[square]
