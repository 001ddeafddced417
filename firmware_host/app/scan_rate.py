"""How often the sensors are scanned: the pace, its measurement, and what to do when it is too low."""

from __future__ import annotations

import time
from collections import deque

from firmware_host.config import GpioSensors, Sensors
from firmware_host.config.uses import I2c
from firmware_host.words import Message, msg

SLOWEST_HZ = 50  # Below this, a square that is empty for an instant during a capture is often missed.
TOO_LOW_HZ = 47  # The margin spares a board with `scan_hz = 50` the warning.
AIM_HZ = 60
USUAL_SHARE, LARGEST_SHARE = 0.25, 0.5  # These are shares of one core.


class Pace:
    """`scan_hz` scans a second, or fewer where those would take over a quarter of a core.

    To keep up `AIM_HZ` it takes as much as half a core. The daemon and `doctor` both scan at this pace.
    """

    def __init__(self, scan_hz: int) -> None:
        self._shortest = 1 / scan_hz
        self._cost, self._scans = 0.0, 0
        self._due, self._spent = time.monotonic(), time.process_time()

    def period(self, cpu_seconds: float) -> float:
        """The seconds to the next scan. The CPU cost is averaged, so that one slow scan opens no gap."""
        self._scans += 1
        self._cost += (cpu_seconds - self._cost) / min(self._scans, 32)
        thrifty, hurried = self._cost / USUAL_SHARE, self._cost / LARGEST_SHARE
        return max(self._shortest, min(thrifty, 1 / AIM_HZ), hurried)

    def wait(self) -> None:
        """Sleeps until the next scan is due."""
        before, self._spent = self._spent, time.process_time()
        now = time.monotonic()
        self._due = max(self._due + self.period(self._spent - before), now)
        time.sleep(self._due - now)


class RateMeter:
    """The scans a second over the last few seconds, so that one stall is not taken for a slow board."""

    WINDOW_SECONDS = 3.0

    def __init__(self) -> None:
        self._batches: deque[tuple[int, float]] = deque()
        self._scans, self._seconds = 0, 0.0

    def add(self, scans: int, seconds: float) -> None:
        self._batches.append((scans, seconds))
        self._scans, self._seconds = self._scans + scans, self._seconds + seconds
        while self._seconds - self._batches[0][1] >= self.WINDOW_SECONDS:
            scans, seconds = self._batches.popleft()
            self._scans, self._seconds = self._scans - scans, self._seconds - seconds

    @property
    def hertz(self) -> int:
        return round(self._scans / self._seconds) if self._scans else 0

    @property
    def too_low(self) -> bool:
        """Most of the window must be slow, and not only its mean."""
        lately = sorted(scans / seconds for scans, seconds in self._batches)
        lasting = self._seconds >= self.WINDOW_SECONDS and len(lately) >= 3
        return lasting and self.hertz < TOO_LOW_HZ and lately[len(lately) // 2] < SLOWEST_HZ


def remedy(sensors: Sensors) -> Message:
    if sensors.scan_hz < SLOWEST_HZ:
        return msg("Raise the scan rate in the config to 100.").with_detail("sensors.scan_hz")
    if any(isinstance(use, I2c) for use in sensors.uses()):
        return msg("Raise the Pi's I2C speed to 400 kHz, and restart the Pi.").with_detail(
            "put dtparam=i2c_arm_baudrate=400000 in /boot/firmware/config.txt"
        )
    if isinstance(sensors, GpioSensors) and sensors.gpio != "auto":
        return msg(
            "Remove the GPIO library from the config, so that the pins are read in groups."
        ).with_detail("sensors.gpio")
    if isinstance(sensors, GpioSensors) and sensors.settle_us > 50:
        return msg("Fit 10 k pull-up resistors, and lower the settling time in the config.").with_detail(
            "sensors.settle_us"
        )
    return msg("Stop whatever else keeps the computer busy, or use a faster one.")
