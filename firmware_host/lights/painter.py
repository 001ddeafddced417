"""Roles -> colours -> strip order -> current limit."""

from __future__ import annotations

import math
from collections.abc import Mapping

from firmware_host.config.wiring import Leds
from firmware_host.lights.current import limit
from firmware_host.lights.flashes import FlashGuard
from firmware_host.lights.frames import Colour, Frame, arrange, lit_places
from firmware_host.lights.palettes import PALETTES
from firmware_host.lights.roles import Role

BRIGHT_FOR = 0.65  # of each second of blinking
DIMMED = 0.12  # a blinking light dips, and never goes out, so a glance always finds it


class Painter:
    def __init__(self, leds: Leds) -> None:
        self.due = math.inf  # when the same lights will need another frame
        self._leds = leds
        self._places = leds.places
        self._guard = FlashGuard(len(self._places))
        self._blinking: set[tuple[str, Role]] = set()
        self._blinking_since = 0.0

    def paint(
        self, lights: Mapping[int, Role], now: float, *, colours: str, brightness: int, turned: bool
    ) -> Frame:
        """The frame for `lights`, which are by the game's squares. `brightness` is in percent."""
        palette = PALETTES[colours]
        roles = lit_places(lights, self._leds.layout, turned=turned)
        full = {place: _scaled(palette[role].colour, brightness / 100) for place, role in roles.items()}
        # Limited with every blinker bright, so that steady lights do not pulse with them.
        frame = limit(arrange(full, self._places), self._leds.max_milliamps)
        dipped, next_beat = self._beat({lit for lit in roles.items() if palette[lit[1]].blinks}, now)
        frame = tuple(
            _scaled(colour, DIMMED) if place in dipped else colour
            for place, colour in zip(self._places, frame, strict=True)
        )
        frame = self._guard.admit(frame, now)
        self.due = min(next_beat, self._guard.due)
        return frame

    def _beat(self, blinking: set[tuple[str, Role]], now: float) -> tuple[set[str], float]:
        """The places that are dim now, and when that changes. All blink together; a new one starts bright."""
        if blinking - self._blinking:
            self._blinking_since = now
        self._blinking = blinking
        if not blinking:
            return set(), math.inf
        phase = (now - self._blinking_since + 1e-6) % 1  # so that a call right on the beat counts as after it
        if phase < BRIGHT_FOR:
            return set(), now + BRIGHT_FOR - phase + 1e-6
        return {place for place, _ in blinking}, now + 1 - phase + 1e-6


def _scaled(colour: Colour, share: float) -> Colour:
    """Rounded up, so that a dim role keeps its hue and never vanishes."""
    red, green, blue = colour
    return math.ceil(red * share), math.ceil(green * share), math.ceil(blue * share)
