"""Names the likely faults after a walk. It works without a calibrated config, but says more with one."""

from __future__ import annotations

from collections.abc import Iterator

from firmware_host.config import GpioSensors, Sensors
from firmware_host.config.linear import LinearSensors
from firmware_host.diagnosis.circuit_faults import circuit_faults, swapped_lines
from firmware_host.diagnosis.findings import Finding, fault, listed, note
from firmware_host.diagnosis.measurements import Measurements, safe_settle_us
from firmware_host.drivers.channels import channel_name
from firmware_host.drivers.masks import bits

CALIBRATE = "Run `boardlight calibrate`."
MASK_ADVICE = "Until then, `boardlight calibrate` lists the square as dead, and games work round it."
# Each kind of broken sensor has a symptom and a fix.
SYMPTOMS = {
    "dead": ("never sees a piece", "Check its joints and supply, and try the magnet's other pole."),
    "stuck": ("always reads as a piece", "Look for a solder bridge or a magnetised screw, or replace it."),
    "chatter": ("keeps flipping", "Look for a cracked joint, a missing pull-up or a magnet too far away."),
}


def diagnose(sensors: Sensors, measured: Measurements) -> list[Finding]:
    """Every fault that a finished walk shows. The list is empty for a sound board with a correct config."""
    findings, affected = circuit_faults(sensors, measured)
    never_settled = any(finding.kind == "settling" for finding in findings)
    return [
        *findings,
        *slow_lines(sensors, None if never_settled else measured.settle_us),
        *sensor_faults(sensors, measured, affected),
        *_config_faults(sensors, measured),
    ]


def slow_lines(sensors: Sensors, needed_us: float | None) -> Iterator[Finding]:
    if needed_us and isinstance(sensors, GpioSensors):
        yield fault(
            "settling",
            f"The settling time is too short: with {sensors.settle_us:g} us a piece also shows on the "
            f"channel that is scanned next, and with {needed_us:g} us it does not.",
            f"Set settle_us = {safe_settle_us(needed_us)} under [sensors], or fit 10 k pull-up resistors.",
        )


def silent_channels(sensors: Sensors, measured: Measurements) -> dict[str, int | None]:
    """The channel of each square that did not answer, or None where it cannot be deduced."""
    silent, unassigned = measured.silent, measured.unassigned
    if not measured.misplaced(sensors):  # The config is right about the other squares, so it is trusted.
        wanted = {name: channel for channel, name in enumerate(sensors.squares)}
        if all(name in wanted for name in silent):
            return {name: wanted[name] for name in silent}
    odd = unassigned & (measured.stuck | measured.unstable)
    only = unassigned if unassigned.bit_count() == 1 else odd if odd.bit_count() == 1 else 0
    return {name: only.bit_length() - 1 if only and len(silent) == 1 else None for name in silent}


def sensor_faults(sensors: Sensors, measured: Measurements, affected: int = 0) -> Iterator[Finding]:
    for name, answering in measured.channels.items():
        if measured.unstable >> answering & 1:
            text = f"The sensor of {name} answers but keeps flipping, on {channel_name(sensors, answering)}."
            yield fault("chatter", text, SYMPTOMS["chatter"][1])
        elif measured.stuck >> answering & 1:
            text = f"The sensor of {name} works the wrong way round, on {channel_name(sensors, answering)}."
            yield fault("inverted", text, "Replace it with one like the others.")
    silent = silent_channels(sensors, measured)
    for name, channel in silent.items():
        if channel is not None and not affected >> channel & 1:
            yield _sensor_finding(sensors, measured.symptom(channel), [name], channel)
    unplaced = [name for name, channel in silent.items() if channel is None]
    if unplaced and not affected:  # A missing chip or an open select line may explain these squares already.
        yield from _unplaced_faults(sensors, measured, unplaced)


def _unplaced_faults(sensors: Sensors, measured: Measurements, names: list[str]) -> Iterator[Finding]:
    """Reports silent squares of unknown channel, as when two sensors of an uncalibrated board fail."""
    odd = {n: measured.symptom(n) for n in bits(measured.unassigned & (measured.unstable | measured.stuck))}
    kinds = {*odd.values(), *["dead"] * (len(names) - len(odd))}
    if len(kinds) == 1:
        yield from (_sensor_finding(sensors, kind, [name], None) for kind in kinds for name in names)
        return
    for channel, kind in odd.items():
        yield _sensor_finding(sensors, kind, names, channel, "One of the sensors")
    if "dead" in kinds:
        yield _sensor_finding(sensors, "dead", names, None, "Each remaining sensor")


def _sensor_finding(
    sensors: Sensors, kind: str, names: list[str], channel: int | None, which: str = "The sensor"
) -> Finding:
    does, fix = SYMPTOMS[kind]
    if isinstance(sensors, LinearSensors):  # Either pole works, and an open output reads as a piece.
        fix = "Check the sensor's three joints, and look for a magnet or a steel screw beside it."
    where = "" if channel is None else f", on {channel_name(sensors, channel)}"
    text = f"{which} of {listed(names)} {does}{where}."
    if set(names) <= set(sensors.dead):
        return note(kind, f"{text} It is listed as dead, so games work round it.")
    return fault(kind, text, f"{fix} {MASK_ADVICE}")


def _config_faults(sensors: Sensors, measured: Measurements) -> Iterator[Finding]:
    if measured.active_low != sensors.active_low:
        level, said = ("low", "false") if measured.active_low else ("high", "true")
        yield fault("polarity", f"A piece reads {level}, but the config has active_low = {said}.", CALIBRATE)
    if misplaced := measured.misplaced(sensors):
        which = listed(misplaced) if len(misplaced) <= 8 else f"{len(misplaced)} squares"
        text = f"The wiring is not what the config says: {which} answered on other channels."
        yield from swapped_lines(sensors, measured.channels) or [fault("wiring", text, CALIBRATE)]
    troubled = measured.unstable | measured.stuck
    if repaired := [name for name in sensors.dead if measured.answers.get(name, 0) & ~troubled]:
        yield note("mended", f"Listed as dead, but working: {listed(repaired)}.", CALIBRATE)
