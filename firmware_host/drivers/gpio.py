"""Builds gpiozero's pin factory. Left to itself, gpiozero hides why one failed and tries the next."""

from __future__ import annotations

import contextlib
import importlib
import tempfile
from typing import TYPE_CHECKING

from firmware_host.config import GpioSensors
from firmware_host.drivers import chips, pi
from firmware_host.drivers.protocols import DriverError

if TYPE_CHECKING:
    from gpiozero import Factory


def open_pin_factory(config: GpioSensors) -> Factory:
    return _lgpio(config) if config.gpio == "lgpio" else _rpi_gpio()


def _lgpio(config: GpioSensors) -> Factory:
    chip = chips.find_chip(config.chip)
    try:
        # Importing lgpio makes a FIFO in the working directory, and fails if that is read-only.
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            importlib.import_module("lgpio")
        from gpiozero.pins.lgpio import LGPIOFactory
    except (ImportError, AttributeError, OSError) as error:  # lgpio 0.0.0.2 is an empty module
        raise DriverError(
            f"Cannot reach GPIO: lgpio 0.2.2 or later does not load ({error}). Run `sudo apt install "
            "python3-lgpio`, and make the virtual environment with --system-site-packages."
        ) from error
    try:
        return LGPIOFactory(chip=chip)
    except Exception as error:  # lgpio.error has no other base
        raise DriverError(f"Cannot reach GPIO: /dev/gpiochip{chip}: {error}. {chips.JOIN_GROUP}") from error


def _rpi_gpio() -> Factory:
    if pi.has_rp1():
        raise DriverError('Cannot reach GPIO: RPi.GPIO does not work on a Pi 5. Set sensors.gpio = "lgpio".')
    try:
        from gpiozero.pins.rpigpio import RPiGPIOFactory

        return RPiGPIOFactory()
    except (ImportError, RuntimeError) as error:
        fix = "Run `sudo apt install python3-rpi.gpio`, or remove sensors.gpio."
        fix = fix if pi.pi_model() else chips.ELSEWHERE
        raise DriverError(f"Cannot reach GPIO: RPi.GPIO does not load ({error}). {fix}") from error
