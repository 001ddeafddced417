"""Debounce by elapsed time, each square by itself."""

from __future__ import annotations

import chess

# Longer than a reed bounces, and than one scan at 200 Hz. A quick capture empties its square for 20 ms.
DEBOUNCE = 0.008


class Debouncer:
    def __init__(self) -> None:
        self.steady: chess.Bitboard = 0
        self._due: dict[chess.Square, float] = {}  # squares that read otherwise than `steady`, oldest first

    @property
    def deadline(self) -> float | None:
        return next(iter(self._due.values()), None)

    def flip(self, t: float, squares: chess.Bitboard) -> None:
        """These squares' raw readings changed. Call `advance` up to `t` first."""
        for square in chess.scan_forward(squares):
            if self._due.pop(square, None) is None:
                self._due[square] = t + DEBOUNCE

    def advance(self, t: float) -> None:
        for square in [square for square, due in self._due.items() if due <= t]:
            del self._due[square]
            self.steady ^= chess.BB_SQUARES[square]
