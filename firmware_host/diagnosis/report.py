"""One file to attach when asking for help.

It holds only what is listed here. The data folder and the log are never copied, and the config's own text
only if it does not load, and then masked. So tokens, pairing keys, comments and addresses cannot get in.
"""

from __future__ import annotations

import dataclasses
import importlib.metadata
import json
import os
import platform
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from firmware_host import __version__
from firmware_host.config import SQUARES, Config, Leds, Sensors
from firmware_host.diagnosis.dialogue import draw
from firmware_host.diagnosis.findings import Finding
from firmware_host.diagnosis.masked_config import LEFT_OUT, masked_config
from firmware_host.diagnosis.measurements import Measurements
from firmware_host.drivers.masks import bits
from firmware_host.errors import BoardlightError

HEADING = "Report of boardlight doctor"
LIBRARIES = ("gpiozero", "lgpio", "RPi.GPIO", "rpi-ws281x", "smbus2", "pyserial", "chess", "aiohttp")
# A device path can reveal a login in a URL, a user's name or a USB serial number.
_PRIVATE = re.compile(r"\w+://\S+|(?:/home|/Users|/root|/dev/serial/by-id)/\S+")
_DEVICE = re.compile(r"/dev/[\w.-]{1,24}")


def require_report_path(path: Path) -> None:
    """Refuses, before the walk, a path that is unwritable or holds something else, such as the config."""
    try:
        if path.exists() and path.stat().st_size:
            with open(path, "rb") as file:
                if file.readline(200).rstrip() != HEADING.encode():
                    raise BoardlightError(f"{path} exists and is not a report. Name another file.")
    except OSError as error:
        raise BoardlightError(f"Cannot use {path}: {error.strerror}. Name another file.") from error
    if not os.access(path.resolve().parent, os.W_OK | os.X_OK):
        raise BoardlightError(f"Cannot write {path}. Name a file in a folder that you may write to.")


def write_report(
    path: Path,
    findings: Sequence[Finding],
    config: Config | None,
    measured: Measurements | None,
    text: str | None,
) -> None:
    try:
        path.write_text(render(findings, config, measured, text), encoding="utf-8")
    except OSError as error:
        raise BoardlightError(f"Cannot write {path}: {error.strerror}. Name another file.") from error


def render(
    findings: Sequence[Finding], config: Config | None, measured: Measurements | None, text: str | None
) -> str:
    """`text` is that of the config file, if it can be read."""
    lines, mistakes = masked_config(text or "")
    parts = {
        "Findings": [line for finding in _shareable(findings, config) for line in finding.lines(100)],
        "Mistakes in the config file": mistakes,
        "The config file, without comments": [
            f"{n:3} {line}" for n, line in enumerate(lines, 1) if line and mistakes
        ],
        "Software": list(_software()),
        "Config": list(_config(config)) if config else [],
        "Readings": list(_readings(measured)) if measured else [],
    }
    sections = ("\n".join([f"== {title}", *lines]) for title, lines in parts.items() if lines)
    return "\n\n".join([HEADING, *sections]) + "\n"


def _shareable(findings: Sequence[Finding], config: Config | None) -> Iterator[Finding]:
    for finding in findings:
        text = finding.text
        if finding.kind == "config":  # A config error quotes values and whole lines.
            text = "The config cannot be loaded or written. Any mistakes in it are listed below."
        yield dataclasses.replace(finding, text=masked(text, config))


def masked(text: str, config: Config | None) -> str:
    """The text without URLs, home folders and the devices' own names."""
    for device in [getattr(config.sensors, "port", ""), config.leds.device] if config else []:
        text = text.replace(device, _device(device)) if device else text
    return _PRIVATE.sub(LEFT_OUT, text)


def _device(path: str) -> str:
    return path if _DEVICE.fullmatch(path) else LEFT_OUT


def _software() -> Iterator[str]:
    yield f"boardlight {__version__}"
    yield f"{platform.system()} {platform.release()} {platform.machine()}, Python {platform.python_version()}"
    for name in LIBRARIES:
        for distribution in list(importlib.metadata.distributions(name=name))[:1]:
            yield f"{name} {distribution.version}"


def _config(config: Config) -> Iterator[str]:
    sections: dict[str, Sensors | Leds] = {"sensors": config.sensors, "leds": config.leds}
    for name, section in sections.items():
        yield f"[{name}]"
        for key, value in dataclasses.asdict(section).items():
            if value is not None:
                yield f"{key} = {json.dumps(_device(value) if key in ('port', 'device') else value)}"


def _readings(measured: Measurements) -> Iterator[str]:
    yield f"Levels of the empty board: {measured.empty_levels:#x}"
    yield f"Channels that read as a piece on it: {bits(measured.stuck)}"
    yield f"Channels that flip: {bits(measured.unstable)}"
    if fields := measured.fields:
        yield f"Readings of the empty board, by channel: {[round(reading) for reading in fields.empty]}"
        yield f"Fields of the starting position, in mT: {[round(field, 1) for field in fields.start_mt]}"
    yield "Channels that a piece changed, square by square (- for none, . if not visited):"
    marks = {name: "+".join(map(str, bits(answer))) or "-" for name, answer in measured.answers.items()}
    *rows, files = draw({name: f"{marks.get(name, '.'):>7}" for name in SQUARES})
    yield from rows
    yield " " + "".join(f"{file:>8}" for file in files.split())
