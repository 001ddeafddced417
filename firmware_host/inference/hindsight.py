"""A sensor misleads the readings for a while before it is found to chatter. So that while is read again."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass

from chess import Bitboard

from firmware_host.inference.beam import Beam
from firmware_host.inference.line import Line
from firmware_host.inference.reading import Reading
from firmware_host.inference.trail import Trail

CHANGES = 100  # that are remembered


@dataclass(slots=True)
class _Change:
    t: float
    occupied: Bitboard
    trail: Trail  # before it, like the readings
    readings: list[Reading]  # none in a mess


class Hindsight:
    def __init__(self, beam: Beam, trail: Trail) -> None:
        self._beam = beam
        self._trail = trail
        self._changes = deque[_Change](maxlen=CHANGES)

    def note(self, t: float, occupied: Bitboard, readings: list[Reading]) -> None:
        """Call it before the trail takes the change."""
        if (occupied ^ self._trail.occupied) & ~self._trail.ignored:
            self._changes.append(_Change(t, occupied, self._trail.copy(), readings))

    def forget(self) -> None:
        """A player or an opponent has decided something, which reading again would undo."""
        self._changes.clear()

    def read_again(self, since: float, shown: Line) -> bool:
        """With the sensors that are ignored now. False if nothing from then on is remembered."""
        changes = [change for change in self._changes if change.t >= since]
        self.forget()
        if not changes or not changes[0].readings:
            return False
        trail, occupied = self._trail, self._trail.occupied
        trail.return_to(changes[0].trail)
        self._beam.keep(changes[0].readings, shown)
        for change in changes:
            if changed := trail.update(change.t, change.occupied):
                self._beam.sense(changed, shown)
        trail.occupied = occupied  # ignored sensors may have changed since
        return True
