"""Finds LiBoard frames in a stream of bytes.

A frame is eight bytes, big-endian, with no header or checksum, so one lost byte shifts all that follow.
Two things tell where frames begin: silence, and that a real frame is much like the one before.
"""

from __future__ import annotations

SIZE = 8
NEAR = 4  # squares: castling changes this many
PAUSE = 0.01  # seconds; at 9600 baud the bytes of one frame are a tenth of this apart
SILENCE = 0.05  # seconds; longer than a USB adapter holds bytes back
LOST = 8 * SIZE  # bytes without a likely frame, on a line that never falls silent
START = 0xFFFF00000000FFFF


class Frames:
    def __init__(self) -> None:
        self._levels: int | None = None
        self._before = START  # the frame before this burst of bytes, or a guess
        self._tail = b""  # the end of the burst
        self._partial = 0  # bytes since the last frame boundary
        self._unlikely = 0  # bytes since the last frame that was believed
        self._heard = 0.0

    def feed(self, data: bytes, now: float) -> int | None:
        """Call with what has arrived, be it nothing. Returns the newest frame that can be believed."""
        if data:
            self._heard = now
            for byte in data:
                self._take(byte)
        elif self._tail:
            self._rest(now - self._heard)
        return self._levels

    def _take(self, byte: int) -> None:
        self._tail = self._tail[-2 * SIZE :] + bytes((byte,))
        self._partial = (self._partial + 1) % SIZE
        self._unlikely += 1
        if self._partial:
            return
        if self._levels is not None and (self._frame(0) ^ self._levels).bit_count() <= NEAR:
            self._believe(0)
        elif self._unlikely >= LOST:
            self._believe(self._most_like(self._before if self._levels is None else self._levels))

    def _rest(self, quiet: float) -> None:
        if not self._partial and quiet >= PAUSE:
            self._believe(0)
        if quiet >= SILENCE:
            if self._partial and len(self._tail) > SIZE:
                self._salvage()
            if self._levels is not None:
                self._before = self._levels
            self._tail, self._partial, self._unlikely = b"", 0, 0

    def _salvage(self) -> None:
        """A burst has ended in mid-frame. It may hold a whole frame, or only scraps."""
        back = self._most_like(self._before)
        if self._levels is None or (self._frame(back) ^ self._before).bit_count() <= 2 * NEAR:
            self._believe(back)

    def _most_like(self, known: int) -> int:
        """Bytes were lost, but where? How far back the eight in a row end that are nearest to `known`."""
        ends = range(min(SIZE, len(self._tail) - SIZE + 1))
        return min(ends, key=lambda back: (self._frame(back) ^ known).bit_count())

    def _believe(self, back: int) -> None:
        self._levels, self._partial, self._unlikely = self._frame(back), back, 0

    def _frame(self, back: int) -> int:
        """The frame that ends `back` bytes before the end of the stream."""
        end = len(self._tail) - back
        return int.from_bytes(self._tail[end - SIZE : end], "big")
