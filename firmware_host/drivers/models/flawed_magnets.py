"""Follows the magnets that have a fault, such as `upside-down:d7`, as their pieces are moved."""

from __future__ import annotations

from firmware_host.config import SQUARES
from firmware_host.drivers.masks import START, bits

# In castling both pieces may be in the air. This gives the square that each comes from.
_CASTLED_FROM = {
    SQUARES.index(to + rank): SQUARES.index(origin + rank)
    for rank in "18"
    for to, origin in ("ge", "ce", "fh", "da")
}


class MagnetTracker:
    """A magnet is named by the square on which it came onto the board."""

    def __init__(self) -> None:
        self.names: dict[int, int] = {}  # It maps each occupied square to its magnet.
        self._white = 0
        self._in_hand: dict[int, tuple[bool, int]] = {}  # By origin: colour and magnet.

    def move(self, occupied: int, white: int) -> None:
        before = sum(1 << square for square in self.names)
        exchanged = before & occupied & (white ^ self._white)
        landed = occupied & ~before | exchanged
        for square in bits(before & ~occupied | exchanged):
            self._in_hand.pop(square, None)
            self._in_hand[square] = bool(self._white >> square & 1), self.names.pop(square)
        self._white = white
        if occupied in (0, START) or landed.bit_count() > 2:  # The board is cleared, or set up anew.
            self.names, self._in_hand = {square: square for square in bits(occupied)}, {}
            return
        for square in bits(landed):
            held = [at for at, (colour, _) in self._in_hand.items() if colour == bool(white >> square & 1)]
            origin = next((at for at in (square, _CASTLED_FROM.get(square), *held[::-1]) if at in held), None)
            self.names[square] = square if origin is None else self._in_hand.pop(origin)[1]
            self._in_hand.pop(square, None)  # This piece has been captured.
