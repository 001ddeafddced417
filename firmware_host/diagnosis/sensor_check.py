"""The doctor's checks of the sensors: with a walk, without hands, live, and for speed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from firmware_host.config import SQUARES, GpioSensors, Sensors
from firmware_host.config.linear import LinearSensors
from firmware_host.diagnosis.circuit_faults import circuit_faults
from firmware_host.diagnosis.dialogue import ENTER, Dialogue, Prompt, Screen, choose, said, sample
from firmware_host.diagnosis.diode_check import check_diodes
from firmware_host.diagnosis.fields import steady
from firmware_host.diagnosis.findings import Finding, fault, note, ok
from firmware_host.diagnosis.magnet_faults import (
    calibration_faults,
    draw_fields,
    magnet_faults,
    missing_chips,
)
from firmware_host.diagnosis.measurements import (
    BASELINE_SECONDS,
    FLOATING,
    MEASURING,
    NOISY_FLIPS,
    TITLE,
    Measurements,
    floating,
    measure_baseline,
    needed_settle_us,
    with_long_settling,
)
from firmware_host.diagnosis.sensor_faults import SYMPTOMS, diagnose, slow_lines
from firmware_host.diagnosis.square_walk import walk
from firmware_host.drivers.channels import channel_name
from firmware_host.drivers.masks import bits
from firmware_host.words import msg


def check_sensors(
    sensors: Sensors, report: Callable[[Finding], None], on_measured: Callable[[Measurements], None]
) -> Dialogue[None]:
    text = said(msg("Next you walk one piece over every square, which takes about two minutes."))
    if (
        yield from choose(
            Prompt(Screen(TITLE, text, {ENTER: said(msg("start")), "s": said(msg("skip"))}), sensors)
        )
    ) == "s":
        report(note("sensors", "The sensors were not checked with pieces."))
        return
    measured = yield from measure_baseline(sensors)
    if isinstance(measured, Finding):
        report(measured)
        return
    on_measured(measured)
    yield from walk(sensors, measured)
    findings = diagnose(sensors, measured)
    if not any(finding.level == "FAULT" for finding in findings):
        report(ok("sensors", f"{len(measured.channels)} sensors answer as the config says."))
    for finding in findings:
        report(finding)
    if fields := measured.fields:
        for finding in (
            *magnet_faults(fields, measured.working),
            *calibration_faults(fields, measured.working),
        ):
            report(finding)
    if sensors.idle_rows and not circuit_faults(sensors, measured)[0]:
        for finding in (yield from check_diodes(sensors, measured)):
            report(finding)


def check_without_hands(sensors: Sensors) -> Dialogue[list[Finding]]:
    """Finds chatter, floating inputs and slow lines, whatever stands on the board."""
    scan = with_long_settling(sensors)
    window = yield from sample(Prompt(MEASURING, scan), BASELINE_SECONDS)
    if not window.scans:
        return [note("sensors", "The board has sent nothing yet. It sends only when a piece moves.")]
    if isinstance(sensors, LinearSensors) and (missing := missing_chips(sensors, steady(window))):
        return [missing]
    noisy = window.flips(NOISY_FLIPS)
    if floating(sensors, noisy):
        return [FLOATING]
    does, fix = SYMPTOMS["chatter"]
    findings = [
        fault(
            "chatter",
            f"The sensor on {channel_name(sensors, channel)} {does}. The config has {name} there.",
            fix,
        )
        for channel, name in enumerate(sensors.squares)
        if channel in bits(noisy) and name in SQUARES and name not in sensors.dead
    ]
    if isinstance(scan, GpioSensors) and isinstance(sensors, GpioSensors):
        findings += slow_lines(
            sensors, (yield from needed_settle_us(MEASURING, scan, sensors.settle_us, noisy))
        )
    return findings or [ok("sensors", "The readings are steady.")]


def watch(sensors: Sensors) -> Dialogue[str]:
    if isinstance(sensors, LinearSensors):
        return (yield from _watch_fields(sensors))
    text = "Move a piece about. # is a piece, and x a square listed as dead."
    return (yield from choose(Prompt(Screen("Live sensors", text, {"q": "quit"}), sensors)))


def _watch_fields(sensors: LinearSensors) -> Dialogue[str]:
    text = (
        "Move a piece about. Each number is a field in mT: White's should be positive and Black's negative. "
        "A dash is a square with no signal, and ! a saturated sensor."
    )
    scan, picture = replace(sensors, dead=SQUARES), draw_fields(sensors, ())
    while True:
        window = yield from sample(Prompt(Screen("Live sensors", text, {"q": "quit"}, picture), scan), 0.2)
        if window.key:
            return window.key
        picture = draw_fields(sensors, steady(window))
