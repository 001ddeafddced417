"""A microcontroller on USB that speaks the LiBoard protocol."""

from __future__ import annotations

import contextlib
import time

from firmware_host.config import SerialSensors
from firmware_host.drivers.frames import Frames
from firmware_host.drivers.ports import Ports
from firmware_host.drivers.protocols import DriverError

MOST_BYTES = 4096  # a scan's work is bounded, however fast the board talks


class LiBoard:
    def __init__(self, config: SerialSensors, ports: Ports) -> None:
        self._port = config.port
        self._line = ports.serial(config.port, config.baud)
        self._frames = Frames()

    def scan(self) -> int | None:
        """The newest frame. The board sends only changes, so there may be none until a piece moves."""
        try:
            data = self._line.read(MOST_BYTES)
        except OSError as error:
            raise DriverError(f"The board on {self._port} is gone. Plug its USB cable in again.") from error
        return self._frames.feed(data, time.monotonic())

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._line.close()
