"""Finds the GPIO chip of the 40-pin header by its label, since its number changes from kernel to kernel."""

from __future__ import annotations

import struct
from pathlib import Path

from firmware_host.drivers.protocols import DriverError

DEVICES = Path("/dev")
HEADER_LABELS = ("pinctrl-rp1", "pinctrl-bcm2711", "pinctrl-bcm2835")
JOIN_GROUP = "Run `sudo usermod -aG gpio $USER`, then log in again."
ELSEWHERE = 'Without a Pi, try `boardlight sim`, or a USB board with kind = "serial" under [sensors].'
_CHIP_INFO = struct.Struct("32s32sI")  # struct gpiochip_info in linux/gpio.h: name, label, lines
_GET_CHIP_INFO = 0x8044B401


def find_chip(wanted: int | str | None = None) -> int:
    """The N of /dev/gpiochipN for `sensors.chip`: a number, a label, or None for the header's."""
    labels, refused = _labels()
    for number, label in labels.items():
        if wanted in (number, label) or (wanted is None and label in HEADER_LABELS):
            return number
    if refused:
        raise DriverError(f"Cannot reach GPIO: {refused.filename}: {refused.strerror}. {JOIN_GROUP}")
    if not labels:
        raise DriverError(f"Cannot reach GPIO: this machine has no /dev/gpiochip device. {ELSEWHERE}")
    found = ", ".join(f"{number} ({label})" for number, label in labels.items())
    if wanted is None:
        raise DriverError(
            f"Cannot reach GPIO: none of the chips {found} is a Raspberry Pi's header. "
            f"If one is, name it in sensors.chip. {ELSEWHERE}"
        )
    raise DriverError(
        f"Cannot reach GPIO: sensors.chip = {wanted!r} is none of the chips {found}. "
        "Remove the key to have the header found by its label."
    )


def _labels() -> tuple[dict[int, str], OSError | None]:
    """The label of each chip that can be opened, and why another could not be."""
    labels, refused = {}, None
    names = (path.name.removeprefix("gpiochip") for path in DEVICES.glob("gpiochip*"))
    for number in sorted(int(name) for name in names if name.isdecimal()):
        try:
            labels[number] = _label(DEVICES / f"gpiochip{number}")
        except PermissionError as error:
            refused = refused or error
        except OSError:
            continue  # a stale link, or a USB adapter on its way out
    return labels, refused


def _label(path: Path) -> str:
    import fcntl

    with open(path, "r+b", buffering=0) as chip:
        label: bytes = _CHIP_INFO.unpack(fcntl.ioctl(chip, _GET_CHIP_INFO, bytes(_CHIP_INFO.size)))[1]
    return label.split(b"\0")[0].decode(errors="replace")
