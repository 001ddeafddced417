"""Keeps every LED from flashing more than three times a second, whatever it is asked to show."""

from __future__ import annotations

import math
from collections import deque

from firmware_host.lights.frames import DARK, Colour, Frame

MOST_FLASHES = 3
WINDOW = 1.05  # seconds: one, and a margin for a frame that reaches the strip late


class FlashGuard:
    """A flash needs a rise, so only rises are rationed. An LED may always dim or go dark: it never shows
    more than it is asked to, and a frame that was within the current limit stays within it."""

    def __init__(self, count: int) -> None:
        self.due = math.inf  # when a rise that is being held back may go ahead
        self._shown: Frame = (DARK,) * count
        self._rises = [deque([-math.inf] * MOST_FLASHES, MOST_FLASHES) for _ in range(count)]

    def admit(self, frame: Frame, now: float) -> Frame:
        self.due = math.inf
        self._shown = tuple(
            wanted if wanted == shown else self._change(shown, wanted, rises, now)
            for shown, wanted, rises in zip(self._shown, frame, self._rises, strict=True)
        )
        return self._shown

    def _change(self, shown: Colour, wanted: Colour, rises: deque[float], now: float) -> Colour:
        dimmer = (min(shown[0], wanted[0]), min(shown[1], wanted[1]), min(shown[2], wanted[2]))
        if dimmer == wanted:
            return wanted
        if now < (free := rises[0] + WINDOW):
            self.due = min(self.due, free)
            return dimmer
        rises.append(now)
        return wanted
