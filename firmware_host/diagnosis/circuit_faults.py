"""Finds faults in what sensors share: chips, matrix rows and columns, select lines and solder bridges."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping

from firmware_host.config import GpioSensors, Sensors
from firmware_host.config.wiring import Selector
from firmware_host.diagnosis.findings import Finding, fault, listed
from firmware_host.diagnosis.measurements import Measurements
from firmware_host.drivers.channels import channel_name
from firmware_host.drivers.masks import bits


def open_lines(sensors: Sensors, answers: Mapping[str, int]) -> Iterator[tuple[Finding, int]]:
    """Finds broken select lines, and yields each finding with a mask of the channels that it affects.

    A chip that one line does not reach shows half of its sensors twice: with that line high and low.
    """
    chips: dict[str, list[Selector]] = defaultdict(list)
    for chip in sensors.selectors():
        responses = [set(bits(answer)) for answer in answers.values() if answer & chip.channels]
        for bit, line in chip.lines.items():
            if len(responses) > 1 and all(
                channel ^ bit in answer for answer in responses for channel in answer
            ):
                chips[line].append(chip)
    for line, unreached in chips.items():
        names = _chip_names(sensors, unreached)
        text = f"Select line {line} does not reach {names}: pieces show twice or not at all."
        fix = "Check that wire for a break, and for a bridge to ground or 3.3 V."
        yield fault("open-select", text, fix), sum(chip.channels for chip in unreached)


def swapped_lines(sensors: Sensors, channels: Mapping[str, int]) -> list[Finding]:
    """Finds swapped select lines, but only if swaps explain every square that is on the wrong channel."""
    wanted = {name: channel for channel, name in enumerate(sensors.squares)}
    moves = [(wanted[name], channel) for name, channel in channels.items() if name in wanted]
    chips: dict[tuple[str, str], list[Selector]] = defaultdict(list)
    for chip in sensors.selectors():
        own = [(before, after) for before, after in moves if chip.channels >> before & 1]
        if all(before == after for before, after in own):
            continue
        pairs = itertools.combinations(chip.lines, 2)
        pair = next((pair for pair in pairs if all(_swap(old, *pair) == new for old, new in own)), None)
        if pair is None:
            return []
        chips[chip.lines[pair[0]], chip.lines[pair[1]]].append(chip)
    return [
        fault(
            "swapped-select",
            f"Select lines {first} and {second} are swapped at {_chip_names(sensors, crossed)}.",
            "Swap the two wires, or leave them and run `boardlight calibrate`.",
        )
        for (first, second), crossed in chips.items()
    ]


def _swap(channel: int, first: int, second: int) -> int:
    return channel ^ (first | second) if bool(channel & first) != bool(channel & second) else channel


def _chip_names(sensors: Sensors, chips: list[Selector]) -> str:
    if len(chips) == len(sensors.selectors()) > 1:
        return "the multiplexers"
    return " and ".join(chip.name for chip in chips)


def circuit_faults(sensors: Sensors, measured: Measurements) -> tuple[list[Finding], int]:
    """The faults that need soldering, and a mask of the channels that they affect."""
    findings, affected = [], 0
    for finding, channels in (*open_lines(sensors, measured.answers), *_missing_parts(sensors, measured)):
        findings.append(finding)
        affected |= channels
    return [*findings, *_bridges(sensors, measured, affected)], affected


def _bridges(sensors: Sensors, measured: Measurements, affected: int) -> Iterator[Finding]:
    """Finds solder bridges: a square that changed several channels, or squares that changed the same one."""
    squares: dict[int, list[str]] = {}
    for name, answer in measured.answers.items():
        if answer & ~affected:
            squares.setdefault(answer, []).append(name)
    joined = {answer: names for answer, names in squares.items() if len(names) > 1 or answer.bit_count() > 1}
    if len(joined) > 8 and isinstance(scan := measured.scan_config, GpioSensors):
        text = f"Many pieces show on several channels, even after a wait of {scan.settle_us:g} us."
        yield fault("settling", text, "The lines are probably far too slow: fit 10 k pull-up resistors.")
        return
    for answer, names in joined.items():
        where = " and ".join(channel_name(sensors, channel) for channel in bits(answer))
        fix = "Look for a solder bridge. A magnet that reaches the next square does this too."
        yield fault("bridge", f"Signals are joined: {listed(names)} answered on {where}.", fix)


def _missing_parts(sensors: Sensors, measured: Measurements) -> Iterator[tuple[Finding, int]]:
    silent = measured.silent
    unreached = sum(channels for _, channels in open_lines(sensors, measured.answers))
    for part in sensors.parts():
        if any(answer & part.channels for answer in measured.answers.values()):
            continue
        # A spare chip never answers either, but it is no fault, because no square is silent with it.
        own = [name for n, name in enumerate(sensors.squares) if part.channels >> n & 1 and name in silent]
        lost = own if not measured.misplaced(sensors) else silent if len(silent) >= 8 else []
        if len(lost) > 1 and not part.channels & unreached:
            text = f"Nothing on {part.name} answers. Silent squares: {listed(lost)}."
            yield fault("missing-part", text, part.fix), part.channels
