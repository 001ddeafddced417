"""Learns the LED strip: its layout, its colour order and the place of each LED."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from firmware_host.calibration.progress import Progress
from firmware_host.config import CORNERS, SQUARES, UNUSED, Leds, Sensors
from firmware_host.diagnosis.dialogue import ENTER, Dialogue, Prompt, Screen, choose, draw, said
from firmware_host.diagnosis.led_check import TITLE, WHITE, learn_colour_order
from firmware_host.diagnosis.measurements import Measurements
from firmware_host.diagnosis.square_walk import PlacementDetector
from firmware_host.drivers.masks import bits
from firmware_host.lights.frames import DARK
from firmware_host.words import joined, msg

LAYOUT_KEYS = {
    "u": said(msg("under the squares")),
    "c": said(msg("on the corners")),
    "n": said(msg("nothing is lit")),
    "s": said(msg("skip the lights")),
}
KEYS = {
    "s": said(msg("skip, if none is lit")),
    "t": said(msg("type the square")),
    "b": said(msg("back")),
    "e": said(msg("the strip has ended")),
}
ASK = {
    "squares": msg("Light {n}. Put the piece on the lit square."),
    "corners": msg(
        "Light {n}. Put the piece on the square that has the light at its near left corner, the one towards "
        "a1. For a light on the right or far edge, take the square just inside that edge instead."
    ),
}
TAKE_OFF = Screen(TITLE, said(msg("Take the piece off the board.")), {ENTER: said(msg("it is off"))})
THERE_ALREADY = msg("If it is there already, lift it and put it down again.")
ONE_MORE = msg("{place} now has one more light; “back” takes that back.")
ON_DEAD = msg("On a dead square ({squares}), choose “type the square”.")
# The keys are offsets in CORNERS from a square's near left corner.
CORNER_NAMES = {
    0: said(msg("near left")),
    1: said(msg("near right")),
    9: said(msg("far left")),
    10: said(msg("far right")),
}


def unknown_strip(leds: Leds) -> Leds:
    """The config for driving an unknown strip: the greatest length, with colours sent as R, G, B."""
    colours: Any = "RGB" + leds.colour_order[3:]
    return replace(leds, order=(UNUSED,) * leds.capacity, colour_order=colours)


def learn_strip(leds: Leds, progress: Progress, on_step: Callable[[], None]) -> Dialogue[str | None]:
    """Asks for the layout and colour order. Returns "n" (nothing is lit) or "s" (skip) if the builder gave
    up.
    """
    if progress.layout and progress.colour_order:
        return None
    screen = Screen(TITLE, said(msg("All the LEDs are lit now. Where are the lights?")), LAYOUT_KEYS)
    key = yield from choose(Prompt(screen, frame=(WHITE,) * leds.capacity))
    order = key if key in ("n", "s") else (yield from learn_colour_order(unknown_strip(leds)))
    if order in ("n", "s"):
        return order
    progress.layout, progress.colour_order = "squares" if key == "u" else "corners", order
    on_step()
    return None


class LedMapper:
    """Lights each LED in turn, and adds its place to `progress.order`."""

    def __init__(self, sensors: Sensors, leds: Leds, measured: Measurements, progress: Progress) -> None:
        """`sensors` must be calibrated already, since the piece tells where each light is."""
        self._sensors, self._scan, self._detector = sensors, measured.scan_config, PlacementDetector(measured)
        self._order, self._layout = progress.order, progress.layout or "squares"
        self._capacity = leds.capacity
        self._grid = CORNERS if self._layout == "corners" else SQUARES

    def run(self, on_step: Callable[[], None]) -> Dialogue[None]:
        # The walk has left the piece on its last square, which would be taken for the first light's.
        yield from self._detector.until_empty(Prompt(TAKE_OFF, self._scan))
        doubled = ""
        while len(self._order) < self._capacity and not self._complete():
            answer = yield from self._square(doubled)
            if answer in SQUARES:
                answer = yield from self._place(answer)
            doubled = ""
            if answer == "e":
                return
            if answer == "b":
                del self._order[-1:]
            elif answer in self._order:
                doubled = answer
                self._order.append(answer)
            elif answer:
                self._order.append(UNUSED if answer == "s" else answer)
            on_step()

    def _complete(self) -> bool:
        """With several LEDs to a square, only the builder can tell that the last square has them all."""
        return sorted(place for place in self._order if place != UNUSED) == sorted(self._grid)

    def _square(self, doubled: str) -> Dialogue[str]:
        """Returns the square that the builder chose, or the key that was pressed."""
        sentences = [ONE_MORE.fill(place=doubled)] if doubled else []
        sentences.append(ASK[self._layout].fill(n=len(self._order) + 1))
        if self._detector.held:
            sentences.append(THERE_ALREADY)
        if self._sensors.dead:
            sentences.append(ON_DEAD.fill(squares=" ".join(self._sensors.dead)))
        text = said(joined(*sentences))
        while True:
            event = yield from self._detector.wait(self._prompt(text, KEYS))
            if event == "t":
                return (yield from self._typed())
            if isinstance(event, str):
                return event
            named = [name for n in bits(event) for name in self._sensors.squares[n : n + 1] if name != UNUSED]
            if len(named) == 1:
                return named[0]

    def _typed(self) -> Dialogue[str]:
        file = yield from choose(
            self._prompt(said(msg("Type the square's file, a to h.")), dict.fromkeys("abcdefgh", ""))
        )
        text = said(msg("Type the square's rank, 1 to 8: {file}", file=file))
        return file + (yield from choose(self._prompt(text, dict.fromkeys("12345678", ""))))

    def _place(self, square: str) -> Dialogue[str]:
        """Returns the light's square or corner, or "" if the builder wants to choose the square again."""
        if self._layout == "squares":
            return square
        # A square means its near left corner, except on the h-file and eighth rank, which have more.
        steps = [
            right + far
            for far in (0, 9)[: 1 + (square[1] == "8")]
            for right in (0, 1)[: 1 + (square[0] == "h")]
        ]
        corners = {CORNER_NAMES[step]: CORNERS[CORNERS.index(square) + step] for step in steps}
        if len(corners) == 1:
            return square
        keys = {str(number): name for number, name in enumerate(corners, start=1)}
        text = said(msg("Which corner of {square} is lit?", square=square))
        key = yield from choose(self._prompt(text, keys | {"b": said(msg("back"))}))
        return corners[keys[key]] if key in keys else ""

    def _prompt(self, text: str, keys: Mapping[str, str]) -> Prompt:
        found = {place: "o" for place in self._order if place != UNUSED}
        screen = Screen(TITLE, text, keys, draw(found, self._grid), (len(found), len(self._grid)))
        return Prompt(screen, self._scan, (*[DARK] * len(self._order), WHITE))
