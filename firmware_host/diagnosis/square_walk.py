"""The builder walks one piece over every square, which shows the channel of each."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable
from functools import reduce
from operator import and_

from firmware_host.config import SQUARES, GpioSensors, Sensors
from firmware_host.config.wiring import snake
from firmware_host.diagnosis.dialogue import Dialogue, Prompt, Screen, draw, said, sample
from firmware_host.diagnosis.measurements import TITLE, Measurements, needed_settle_us
from firmware_host.drivers.masks import bits
from firmware_host.words import Message, msg

ROUTE = snake(SQUARES, 8)  # Each square adjoins the one before, so a sliding piece crosses no other.
KEYS = {"s": said(msg("skip, if nothing happens")), "b": said(msg("back"))}
PUT = msg("Put the piece on {square}.")
PUT_FIRST = msg("Sit on White's side, with a1 at your near left. Put the piece on {square}.")
PUT_AGAIN = msg("Lift the piece, then put it on {square}.")

WINDOW_SECONDS = 0.1
STEADY_WINDOWS = 3  # A piece must stay for this many windows; one that slides across is gone sooner.
FLICKERING_WINDOWS = 10  # A flickering sensor counts as covered after this many windows in a row.
CHATTER_WINDOWS = 10  # This many windows with a flip mean chatter. A sound sensor has two to six for a visit.


def walk(
    sensors: Sensors, measured: Measurements, on_step: Callable[[], None] = lambda: None
) -> Dialogue[None]:
    """Asks for a piece on each square that `measured.answers` lacks, and calls `on_step` on each change."""
    detector, ask = PlacementDetector(measured), PUT if measured.answers else PUT_FIRST
    while square := next((name for name in ROUTE if name not in measured.answers), None):
        answer = yield from _ask_for_square(ask, square, measured, detector)
        ask = PUT_AGAIN if answer is None else PUT  # A piece that stays where it is gives no new answer.
        measured.chattering |= detector.chattering
        if answer is None:
            if measured.answers:
                measured.answers.popitem()
        else:
            if answer and isinstance(sensors, GpioSensors):
                yield from _check_settling(square, sensors, measured)
            measured.answers[square] = answer
        on_step()


def _ask_for_square(
    ask: Message, square: str, measured: Measurements, detector: PlacementDetector
) -> Dialogue[int | None]:
    """Returns the channels that a piece on `square` changed, or None if the builder wants to go back."""
    text, repeated = said(ask.fill(square=square)), 0
    while True:
        event = yield from detector.wait(Prompt(_screen(square, measured, text), measured.scan_config))
        if isinstance(event, str):
            return repeated & detector.held if event == "s" else None
        owner = next((name for name, answer in measured.answers.items() if answer & event), None)
        if owner is None:
            return event
        again = msg("That sensor answered for {owner} already. Put the piece on {square}.")
        text, repeated = said(again.fill(owner=owner, square=square)), event


def _check_settling(square: str, sensors: GpioSensors, measured: Measurements) -> Dialogue[None]:
    assert isinstance(measured.scan_config, GpioSensors)
    screen = _screen(square, measured, said(PUT.fill(square=square)))
    wait = measured.settle_us or sensors.settle_us
    needed = yield from needed_settle_us(screen, measured.scan_config, wait, measured.unstable)
    measured.settle_us = needed or measured.settle_us


def _screen(square: str, measured: Measurements, text: str) -> Screen:
    marks = {name: "o" if answer else "x" for name, answer in measured.answers.items()}
    return Screen(TITLE, text, KEYS, draw(marks | {square: "@"}), (len(measured.answers), len(SQUARES)))


class PlacementDetector:
    """Tells a piece that has been put down from one that slides past, bounces or was there already."""

    def __init__(self, measured: Measurements) -> None:
        self._measured = measured
        self._flips: Counter[int] = Counter()
        self.held = 0  # These channels were reported already, and the piece is still on them.

    @property
    def chattering(self) -> int:
        return sum(1 << channel for channel, windows in self._flips.items() if windows >= CHATTER_WINDOWS)

    def until_empty(self, prompt: Prompt) -> Dialogue[None]:
        """Waits until no piece is felt. After a key, whatever is still felt counts as no new piece."""
        measured = self._measured
        while True:
            window = yield from sample(prompt, WINDOW_SECONDS)
            if window.scans:
                self.held = window.differing(measured.empty_levels, 0.5) & ~measured.noisy
            if window.key or (window.scans and not self.held):
                return

    def wait(self, prompt: Prompt) -> Dialogue[int | str]:
        """Returns the channels under a newly placed piece, or the key that was pressed first."""
        empty_levels, noisy = self._measured.empty_levels, self._measured.noisy
        recent: deque[tuple[int, int]] = deque(maxlen=FLICKERING_WINDOWS)
        while True:
            window = yield from sample(prompt, WINDOW_SECONDS)
            if window.key:
                return window.key
            on = window.differing(empty_levels, 0) & ~noisy | window.differing(empty_levels, 0.75) & noisy
            flips = window.flips()
            self._flips.update(bits(flips))
            self.held &= on
            recent.append((on & ~self.held, flips))
            lasting = reduce(and_, (on for on, _ in recent)) if len(recent) == FLICKERING_WINDOWS else 0
            if placed := _steadily_on(list(recent)[-STEADY_WINDOWS:], noisy) or lasting:
                self.held |= placed
                return placed


def _steadily_on(windows: list[tuple[int, int]], noisy: int) -> int:
    newest = windows[-1][0] & ~noisy
    same = all(on & ~noisy == newest and not flips & newest for on, flips in windows)
    return newest if same and len(windows) == STEADY_WINDOWS else 0
