"""A microcontroller on USB that speaks the LiBoard protocol.

A frame is eight bytes, big-endian, with no header or checksum, so one lost byte shifts all that follow. Two
things tell where frames begin: silence, and that a real frame is much like the one before.
"""

from __future__ import annotations

import contextlib
import time
from dataclasses import dataclass
from typing import Literal

from firmware_host.config import SerialSensors
from firmware_host.config.registry import Driver
from firmware_host.config.setting import lower, setting
from firmware_host.drivers.masks import START
from firmware_host.drivers.models.serial import SerialCircuit
from firmware_host.drivers.ports import Ports
from firmware_host.drivers.protocols import DriverError

MAX_READ_BYTES = 4096  # This bounds the work of one scan, however fast the board sends.

FRAME_BYTES = 8
MAX_CHANGED = 4  # A frame is plausible if it changes at most this many squares, as castling does.
PAUSE_SECONDS = 0.01  # This pause ends a frame. At 9600 baud, its bytes are a tenth of this apart.
SILENCE_SECONDS = 0.05  # This silence ends a burst. No USB adapter holds bytes back for so long.
REALIGN_BYTES = 8 * FRAME_BYTES  # After this many bytes with no plausible frame, the parser realigns.


@dataclass(frozen=True, kw_only=True)
class LiBoardSensors(SerialSensors):
    protocol: Literal["liboard"] = setting("liboard", '"liboard"', lower)


class LiBoard:
    def __init__(self, config: SerialSensors, ports: Ports) -> None:
        self._port = config.port
        self._line = ports.serial(config.port, config.baud)
        self._parser = FrameParser()

    def scan(self) -> int | None:
        """The newest frame. The board sends only changes, so there may be none until a piece moves."""
        try:
            data = self._line.read(MAX_READ_BYTES)
        except OSError as error:
            raise DriverError(f"The board on {self._port} is gone. Plug its USB cable in again.") from error
        return self._parser.feed(data, time.monotonic())

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._line.close()


class FrameParser:
    def __init__(self) -> None:
        self._levels: int | None = None
        self._before = START  # This is the frame before the current burst of bytes, or a guess.
        self._tail = b""  # These are the last bytes of the burst.
        self._partial = 0  # This many bytes came since the last frame boundary.
        self._unaccepted = 0  # This many came since the last accepted frame.
        self._last_byte_at = 0.0

    def feed(self, data: bytes, now: float) -> int | None:
        """Takes the bytes that have arrived, even if there are none. Returns the newest plausible frame."""
        if data:
            self._last_byte_at = now
            for byte in data:
                self._add_byte(byte)
        elif self._tail:
            self._on_silence(now - self._last_byte_at)
        return self._levels

    def _add_byte(self, byte: int) -> None:
        self._tail = self._tail[-2 * FRAME_BYTES :] + bytes((byte,))
        self._partial = (self._partial + 1) % FRAME_BYTES
        self._unaccepted += 1
        if self._partial:
            return
        if self._levels is not None and (self._frame(0) ^ self._levels).bit_count() <= MAX_CHANGED:
            self._accept(0)
        elif self._unaccepted >= REALIGN_BYTES:
            self._accept(self._best_offset(self._before if self._levels is None else self._levels))

    def _on_silence(self, quiet: float) -> None:
        if not self._partial and quiet >= PAUSE_SECONDS:
            self._accept(0)
        if quiet >= SILENCE_SECONDS:
            if self._partial and len(self._tail) > FRAME_BYTES:
                self._salvage()
            if self._levels is not None:
                self._before = self._levels
            self._tail, self._partial, self._unaccepted = b"", 0, 0

    def _salvage(self) -> None:
        """Handles a burst that ended in mid-frame: it may still hold one whole frame."""
        back = self._best_offset(self._before)
        if self._levels is None or (self._frame(back) ^ self._before).bit_count() <= 2 * MAX_CHANGED:
            self._accept(back)

    def _best_offset(self, known: int) -> int:
        """After lost bytes, finds how far back the eight bytes end that are most like `known`."""
        ends = range(min(FRAME_BYTES, len(self._tail) - FRAME_BYTES + 1))
        return min(ends, key=lambda back: (self._frame(back) ^ known).bit_count())

    def _accept(self, back: int) -> None:
        self._levels, self._partial, self._unaccepted = self._frame(back), back, 0

    def _frame(self, back: int) -> int:
        """The frame that ends `back` bytes before the end of the stream."""
        end = len(self._tail) - back
        return int.from_bytes(self._tail[end - FRAME_BYTES : end], "big")


class LiBoardCircuit(SerialCircuit):
    """It sends eight bytes when its sensors change. Unlike the real one, it also reports an empty start."""

    _sent: int | None = None

    def _restart(self) -> None:
        self._sent = None

    def _loop(self, received: bytes) -> None:
        if (levels := self._reported()) != self._sent:
            self._sent = levels
            self.send(levels.to_bytes(8, "big"))


DRIVER = Driver(
    config=LiBoardSensors, open=LiBoard, model=LiBoardCircuit, examples={"LiBoard": 'port = "/dev/ttyACM0"'}
)
