"""The end of a calibration: a few squares are lit and felt through the config that has just been written."""

from __future__ import annotations

from collections import Counter
from typing import Literal, NamedTuple

from firmware_host.config import SQUARES, UNUSED, Leds, Sensors
from firmware_host.diagnosis.dialogue import Dialogue, Prompt, Screen, draw, said, sample
from firmware_host.diagnosis.findings import Finding, fault
from firmware_host.diagnosis.measurements import MEASURING, Measurements
from firmware_host.diagnosis.square_walk import STEADY_WINDOWS, WINDOW_SECONDS
from firmware_host.drivers.channels import ChannelMap
from firmware_host.drivers.masks import bits
from firmware_host.lights.frames import Colour, arrange, lit_places
from firmware_host.lights.roles import Role
from firmware_host.words import Message, joined, msg

TITLE = said(msg("Proof"))
COUNT = 3
# No mirror or turn of the board leaves a square in its place unless it is on a long diagonal.
CANDIDATES = tuple(dict.fromkeys(("b1", "g3", "d7", *(n for i, n in enumerate(SQUARES) if i % 9 and i % 7))))
COLOURS: tuple[tuple[Colour, Message], ...] = (
    ((128, 0, 0), msg("The colour should be red.")),
    ((0, 128, 0), msg("The colour should be green.")),
    ((0, 0, 128), msg("The colour should be blue.")),
)
ONLY = {
    "squares": msg("Only {square} should be lit."),
    "corners": msg("Only the corners of {square} should be lit."),
}
IF_SO = msg("If that is so, put the piece on {square}.")
UNLIT = msg("Now the sensors are tested. Put the piece on {square}.")
NOT_SO = {"n": said(msg("that is not so"))}
NOT_FELT = {"s": said(msg("it is there, but nothing happens"))}
AGAIN = "Calibrate again, with a1 at your near left. If it fails again, run the doctor."


class Failed(NamedTuple):
    part: Literal["sensors", "leds"]
    finding: Finding


def prove(sensors: Sensors, leds: Leds | None, measured: Measurements) -> Dialogue[list[str] | Failed]:
    """Returns the squares that were proved. Without `leds`, only the sensors are."""
    channels = ChannelMap(sensors)
    unsound = channels.squares(measured.unstable | measured.stuck)
    squares = _squares(sensors, leds, unsound)
    if len(squares) < COUNT:
        text = "Too few squares work to prove the calibration."
        return Failed("leds" if leds else "sensors", fault("proof", text, "Run the doctor."))
    # A piece that stood on the first square already would answer before anybody had looked at the light.
    before = yield from sample(Prompt(MEASURING, sensors), WINDOW_SECONDS)
    last_felt = channels.occupied(before.differing(0, 0.5)) if before.scans else 0
    squares.sort(key=lambda name: last_felt >> SQUARES.index(name) & 1)
    for done, name in enumerate(squares):
        prompt, steady, felt = _prompt(name, (done, len(squares)), sensors, leds), 0, 0
        while steady < STEADY_WINDOWS:
            window = yield from sample(prompt, WINDOW_SECONDS)
            if window.key == "n":
                text = f"The lights did not show {name} as they should."
                return Failed("leds", fault("proof", text, AGAIN))
            if window.key:
                where = " ".join(SQUARES[square] for square in bits(felt)) or "no square"
                return Failed("sensors", fault("proof", f"A piece on {name} was felt on {where}.", AGAIN))
            if window.scans:
                felt = channels.occupied(window.differing(0, 0.5)) & ~unsound
            steady = steady + 1 if felt == 1 << SQUARES.index(name) else 0
    return squares


def _squares(sensors: Sensors, leds: Leds | None, unsound: int) -> list[str]:
    """Where one place is dark and another has a light too many, the builder has probably slipped there."""
    working = {name for name in sensors.squares if name not in (UNUSED, *sensors.dead)}
    working -= {SQUARES[square] for square in bits(unsound)}
    if leds is None:
        return [name for name in CANDIDATES if name in working][:COUNT]
    lights = Counter(place for place in leds.places if place != UNUSED)
    working = {name for name in working if _places(name, leds) <= lights.keys()}
    fewest, has_dark = min(lights.values()), len(lights) < len(leds.grid)
    doubted = [name for name in SQUARES if has_dark and name in working and lights[name] > fewest]
    return list(dict.fromkeys([*[name for name in CANDIDATES if name in working][:COUNT], *doubted[:COUNT]]))


def _places(square: str, leds: Leds) -> set[str]:
    """The places that the game lights for this square."""
    return set(lit_places({SQUARES.index(square): Role.TARGET}, leds.layout, turned=False))


def _prompt(square: str, progress: tuple[int, int], sensors: Sensors, leds: Leds | None) -> Prompt:
    picture = draw({square: "@"})
    if leds is None:
        return Prompt(Screen(TITLE, said(UNLIT.fill(square=square)), NOT_FELT, picture, progress), sensors)
    colour, named = COLOURS[progress[0] % len(COLOURS)]
    colours = [] if "colour_order" in leds.NOT_KEYS else [named]
    text = joined(ONLY[leds.layout].fill(square=square), *colours, IF_SO.fill(square=square))
    frame = arrange(dict.fromkeys(_places(square, leds), colour), leds.places)
    return Prompt(Screen(TITLE, said(text), NOT_SO | NOT_FELT, picture, progress), sensors, frame, leds)
