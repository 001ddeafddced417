"""What linear sensors read on the empty board and under the starting position, and their thresholds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median

from firmware_host.config.linear import NO_SIGNAL, LinearSensors, neighbours
from firmware_host.diagnosis.dialogue import Window

PIECES = 32
# A square inside a crowd of one colour feels about this many times what the third rank feels at the start.
CROWD = 3.0
# Just outside its rim, a magnet's field is reversed, and reaches about this share of its peak.
RING_SHARE = 0.06
DRIFT_MT = 0.6  # Under a piece, drift cannot be followed.
LEAST_HYSTERESIS_MT = 1.0
ODD_NULL_MT = 6.0  # No sound sensor's null is this far from the others'.
MOST_NOISE_MT = 1.0


def steady(window: Window) -> tuple[float, ...]:
    """The median reading of each channel."""
    return tuple(median(readings) for readings in zip(*window.fields, strict=True))


@dataclass(frozen=True)
class Fields:
    """Each tuple has a value for each channel, so nothing here depends on the wiring being known."""

    sensors: LinearSensors
    start: tuple[float, ...]  # These are the readings under the starting position, in counts.
    empty: tuple[float, ...]
    swings: tuple[float, ...]  # On the empty board, each reading spanned this many counts.

    @classmethod
    def of(cls, sensors: LinearSensors, start: Window, empty: Window) -> Fields:
        swings = tuple(max(readings) - min(readings) for readings in zip(*empty.fields, strict=True))
        return cls(sensors, steady(start), steady(empty), swings)

    @cached_property
    def nulls(self) -> tuple[int, ...]:
        """A broken sensor, or one with a piece left on it, gets the usual null, so it reads as occupied."""
        usual = median([reading for reading in self.empty if reading >= NO_SIGNAL] or [0])
        limit = ODD_NULL_MT * self.sensors.counts_per_mt
        return tuple(round(reading if abs(reading - usual) < limit else usual) for reading in self.empty)

    @cached_property
    def start_mt(self) -> tuple[float, ...]:
        """The field that the starting position added. It is positive where the output rose."""
        return tuple(
            (a - b) / self.sensors.counts_per_mt for a, b in zip(self.start, self.empty, strict=True)
        )

    @cached_property
    def _strongest_first(self) -> list[float]:
        return sorted(map(abs, self.start_mt), reverse=True)

    @property
    def strength_mt(self) -> float:
        """The field of an ordinary piece."""
        return median(self._strongest_first[:PIECES])

    @property
    def pieces(self) -> int:
        """How many pieces stood on the board."""
        least = max(2 * MOST_NOISE_MT, self._strongest_first[PIECES // 4] / 3)
        return sum(field > least for field in self._strongest_first)

    @property
    def crowd_mt(self) -> float:
        """The most that other squares' pieces add to a square. It looks like a piece of the other colour."""
        return (
            CROWD * self._strongest_first[PIECES + 4]
        )  # The third and sixth ranks come next after the pieces.

    def thresholds(self, channel: int, around: int = 8) -> tuple[float, float]:
        """Operate and release, for a square with `around` neighbours.

        A square must read empty again in any crowd, so release is above that. A piece that slides past adds
        its reversed ring, so operate is above both. Pieces two squares away count as two neighbours more.
        """
        noise = min(MOST_NOISE_MT, self.swings[channel] / self.sensors.counts_per_mt)
        release = self.crowd_mt * (around + 2) / 10 + noise + DRIFT_MT
        return round(release + max(LEAST_HYSTERESIS_MT, RING_SHARE * self.strength_mt), 1), round(release, 1)

    def calibrated(self, squares: Sequence[str] | None = None) -> LinearSensors:
        """The config with these nulls and thresholds. With `squares`, the edge gets lower ones."""
        around = [len(neighbours(name)) or 8 for name in squares or ()]
        around += [8] * (len(self.empty) - len(around))
        operate, release = zip(*map(self.thresholds, range(len(around)), around), strict=True)
        return replace(self.sensors, nulls=self.nulls, operate_mt=operate, release_mt=release)
