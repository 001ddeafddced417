"""A simulated builder at a modelled board, on a virtual clock, for `doctor --sim` and `calibrate --sim`.

The builder reads the screen and looks at the LEDs as a person would, and knows nothing of the wiring.
They do what a prompt says and no more, so a prompt that leaves something out fails here too.
"""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from firmware_host.config import SQUARES, Config, Leds, Sensors, SerialSensors
from firmware_host.diagnosis.dialogue import ENTER, Screen
from firmware_host.drivers import SensorDriver
from firmware_host.drivers.masks import START, bits
from firmware_host.lights.frames import Colour
from firmware_host.sim.circuits import build_circuit, build_strip
from firmware_host.sim.tiles import as_built
from firmware_host.tools.runner import DialogueRunner
from firmware_host.tools.terminal import Terminal

Steps = Iterator[str | None]  # Each item is one tick, and holds the key that is pressed in it, if any.
TICK_SECONDS = 0.02
REACH_SECONDS = 0.2  # A hand takes this long to bring a piece to the next square.
WAIT_SECONDS = 2.0  # The builder waits this long before deciding that nothing happens.
MAX_UNSEEN_LIGHTS = (
    12  # After this many unseen lights in a row, the builder decides that the strip has ended.
)
A_FEW_PIECES = sum(1 << SQUARES.index(name) for name in ("a2", "b5", "c8", "d3", "e6", "f1", "g4", "h7"))

SPEED = 8  # In a terminal, the simulation runs this many times as fast as a person.


class SimulatedBuilder:
    def __init__(self, move: Callable[[int], None], look: Callable[[], Mapping[str, Colour]]) -> None:
        """`move` is called with the occupied squares. `look` returns the colour of each LED by its place."""
        self._move, self._look = move, look
        self._pieces = self._unseen = 0
        self._screen: Screen | None = None
        self._steps: Steps = iter(())

    def act(self, screen: Screen) -> str | None:
        """Does one tick of what the screen asks, and returns the key that is pressed, if any."""
        if "Move a piece about" in screen.text:  # The live fields change all the time, but the task does not.
            screen = replace(screen, picture=())
        if screen != self._screen:
            self._screen, self._steps = screen, self._follow(screen)
        return next(self._steps, None)

    def _follow(self, screen: Screen) -> Steps:
        text = screen.text
        if "If that is so" in text and not self._is_lit_as_said(text):
            yield from _wait(WAIT_SECONDS)
            yield "n"
        elif named := re.search(r"[Pp]ut (?:the piece|it) on ([a-h][1-8])\.", text):
            yield from self._put(named[1], again="Lift the piece" in text)
            yield "s"
        elif "Put the piece on the" in text:
            yield from self._find_light(text)
        elif "Take the piece off" in text:
            yield from self._arrange(0)
            yield from _wait(WAIT_SECONDS)
            yield ENTER
        elif "Set up the starting position" in text:
            yield from self._arrange(START)
            yield ENTER
        elif "Put a few pieces" in text or "Take every piece" in text or "a piece on each square" in text:
            marked = sum(1 << SQUARES.index(name) for name in _marked(screen))
            yield from self._arrange(self._pieces | A_FEW_PIECES if "a few" in text else marked)
            yield from _wait(WAIT_SECONDS if marked else REACH_SECONDS)
            yield ENTER
        elif "Move a piece about" in text:
            for name in SQUARES:
                yield from self._put(name)
            yield "q"
        elif screen.keys:
            yield from _wait(WAIT_SECONDS)
            yield self._answer(screen)

    def _answer(self, screen: Screen) -> str:
        text, lit = screen.text.lower(), self._lit()
        if "what colour" in text:
            colour = next(iter(lit.values()), None)
            return "rgb"[colour.index(max(colour))] if colour else "n"
        if "marked # lit" in text:
            return "y" if set(lit) == set(_marked(screen)) else "n"
        if "where are the lights" in text:
            return "n" if not lit else "u" if set(lit) <= set(SQUARES) else "c"
        if "type the square's" in text:
            return _square_at(next(iter(lit)))["rank" in text]
        if square := re.search(r"which corner of ([a-h][1-8])", text):
            (place,) = lit
            depth = "near" if place[1] == square[1][1] else "far"
            corner = f"{depth} {'left' if place[0] == square[1][0] else 'right'}"
            return next((key for key, meaning in screen.keys.items() if meaning == corner), "b")
        return "s" if "no sensor saw" in text or "the sensors felt" in text else ENTER

    def _is_lit_as_said(self, text: str) -> bool:
        lit, (file, rank) = self._lit(), re.findall(r"\b([a-h])([1-8])\b", text)[0]
        reach = (0, 1) if "corners" in text else (0,)
        places = {f"{chr(ord(file) + right)}{int(rank) + far}" for right in reach for far in reach}
        named = [n for n, name in enumerate(("red", "green", "blue")) if f"be {name}." in text]
        return set(lit) == places and all(colour[n] == sum(colour) for colour in lit.values() for n in named)

    def _find_light(self, text: str) -> Steps:
        if lit := self._lit():
            self._unseen = 0
            square = _square_at(next(iter(lit)))
            if not re.search(rf"dead square \([^)]*{square}", text):
                yield from self._put(square, again="lift it and put it down again" in text)
            yield "t"  # The square is listed as dead, or has not answered.
        else:
            self._unseen += 1
            yield from _wait(REACH_SECONDS)
            yield "e" if self._unseen > MAX_UNSEEN_LIGHTS else "s"

    def _put(self, square: str, *, again: bool = False) -> Steps:
        """Only one piece is moved. If it is on the square already, it is lifted only if told so `again`."""
        target = 1 << SQUARES.index(square)
        if again or not self._pieces & target:
            yield from self._arrange(self._pieces & self._pieces - 1)
            yield from _wait(REACH_SECONDS + 0.1)
            yield from self._arrange(self._pieces | target)
        yield from _wait(WAIT_SECONDS)

    def _arrange(self, pieces: int) -> Steps:
        for square in bits(pieces ^ self._pieces):
            self._pieces ^= 1 << square
            self._move(self._pieces)
            yield None

    def _lit(self) -> dict[str, Colour]:
        return {place: colour for place, colour in self._look().items() if any(colour)}


def _wait(seconds: float) -> Steps:
    yield from [None] * round(seconds / TICK_SECONDS)


def _square_at(place: str) -> str:
    """The square to put the piece on for a light. Corner e4 gives e4, and corner i9 gives h8."""
    return min(place[0], "h") + min(place[1], "8")


def _marked(screen: Screen) -> list[str]:
    if not screen.picture:
        return []
    *rows, files = (line.split() for line in screen.picture)
    return [file + row[0] for row in rows for file, mark in zip(files, row[1:], strict=True) if mark == "#"]


class SimulatedBoard:
    def __init__(
        self, config: Config, scramble: int | None, faults: Sequence[str], terminal: Terminal | None = None
    ) -> None:
        self._terminal, self._t = terminal, 0.0
        config = as_built(config)
        self.circuit = build_circuit(config.sensors, scramble=scramble)
        self.strip = build_strip(config.leds, scramble=scramble)
        self.circuit.clock = self.strip.clock = self.now
        self.circuit.waits = False
        self.circuit.set_faults(faults)
        self.strip.set_faults(faults)
        self._builder = SimulatedBuilder(self.circuit.set_magnets, self.strip.colours)

    def runner(self, leds: Leds) -> DialogueRunner:
        return DialogueRunner(self, leds, self._open, self.strip.open)

    def now(self) -> float:
        return self._t

    def poll(self, screen: Screen, grid: tuple[str, ...]) -> str | None:
        self._t += TICK_SECONDS
        if self._terminal and self._terminal.interactive:
            if key := self._terminal.poll(screen, grid, TICK_SECONDS / SPEED):
                return key
        elif self._terminal:
            self._terminal.show(screen, grid)
        return self._builder.act(screen)

    def close(self) -> None:
        self.circuit.close()

    def _open(self, sensors: Sensors) -> SensorDriver:
        driver = self.circuit.open(sensors)
        # The serial driver finds its first frame by a pause in real time, which the virtual clock skips.
        for _ in range(20 if isinstance(sensors, SerialSensors) else 0):
            if driver.scan() is not None:
                break
            time.sleep(0.02)
        return driver
