"""The dialogue protocol, and the board as a text grid.

A dialogue is a generator that does no I/O. It yields a `Prompt`, which says what to show, scan and light. It
is sent a `Input`, which has the time, the sensor levels and any key that was pressed.
"""

from __future__ import annotations

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_
from typing import NamedTuple, TypeVar

from firmware_host.config import SQUARES, Leds, Sensors
from firmware_host.drivers.channels import ChannelMap
from firmware_host.drivers.masks import bits
from firmware_host.lights.frames import Frame
from firmware_host.words import Message

ENTER = "Enter"
T = TypeVar("T")


class _Said(str):
    message: Message


def said(message: Message) -> str:
    """English text for a terminal, which remembers its message so that the page can translate it."""
    text = _Said(message.render())
    text.message = message
    return text


def message_of(text: str) -> Message:
    return text.message if isinstance(text, _Said) else Message(text)


@dataclass(frozen=True)
class Screen:
    """What the builder sees."""

    title: str
    text: str
    keys: Mapping[str, str] = field(default_factory=dict)  # This maps each accepted key to its label.
    picture: tuple[str, ...] = ()
    progress: tuple[int, int] | None = None  # These are the steps done and the steps in all.


class Prompt(NamedTuple):
    screen: Screen
    scan: Sensors | None = None  # The sensors are read with this config meanwhile, or not at all.
    frame: Frame = ()  # The strip shows this from its first LED on, and the rest stay dark.
    leds: Leds | None = None  # The strip is driven by this config, in place of the runner's own.


class Input(NamedTuple):
    t: float
    levels: int | None  # Each channel has a bit. None means that nothing was read.
    key: str | None = None  # This is always one of `Screen.keys`.
    fields: Sequence[float] | None = None  # Linear sensors give the raw reading of each channel.


Dialogue = Generator[Prompt, Input, T]


class Window(NamedTuple):
    """The scans taken over a short time, and the key that ended it early, if one did."""

    scans: tuple[int, ...]
    key: str | None
    fields: tuple[Sequence[float], ...] = ()  # Linear sensors give each scan's raw readings too.

    def flips(self, times: int = 1) -> int:
        """A mask of the channels that changed at least `times` times."""
        changes = [a ^ b for a, b in zip(self.scans, self.scans[1:], strict=False)]
        return _at_least(times, changes)

    def differing(self, empty_levels: int, share: float) -> int:
        """A mask of the channels that differed from `empty_levels` in more than `share` of the scans."""
        return _at_least(int(share * len(self.scans)) + 1, [scan ^ empty_levels for scan in self.scans])


def _at_least(times: int, masks: list[int]) -> int:
    ever = reduce(or_, masks, 0)
    return sum(1 << bit for bit in bits(ever) if sum(mask >> bit & 1 for mask in masks) >= times)


def sample(prompt: Prompt, seconds: float) -> Dialogue[Window]:
    scans, fields, start = [], [], None
    while True:
        received = yield prompt
        start = received.t if start is None else start
        if received.levels is not None:
            scans.append(received.levels)
        if received.fields is not None:
            fields.append(received.fields)
        if received.key or received.t - start >= seconds:
            return Window(tuple(scans), received.key, tuple(fields))


def choose(prompt: Prompt) -> Dialogue[str]:
    while True:
        if key := (yield prompt).key:
            return key


def draw(marks: Mapping[str, str], places: Sequence[str] = SQUARES) -> tuple[str, ...]:
    """Draws the board as White sees it. `marks` gives the character of a square or corner, else a dot."""
    files, ranks = sorted({place[0] for place in places}), sorted({place[1] for place in places})
    rows = [" ".join([rank, *(marks.get(file + rank, ".") for file in files)]) for rank in reversed(ranks)]
    return (*rows, " ".join([" ", *files]))


class SensorGrid:
    """Draws live sensor levels on the squares where the config puts them, including those listed as dead."""

    def __init__(self, sensors: Sensors) -> None:
        self._map = ChannelMap(replace(sensors, dead=()))
        self._dead = dict.fromkeys(sensors.dead, "x")

    def lines(self, levels: int | None) -> tuple[str, ...]:
        if levels is None:
            return draw(dict.fromkeys(SQUARES, "?"))
        occupied = self._map.occupied(levels)
        return draw(self._dead | {name: "#" for bit, name in enumerate(SQUARES) if occupied >> bit & 1})
