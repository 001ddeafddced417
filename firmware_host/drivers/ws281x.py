"""WS2812 LEDs through rpi-ws281x, on SPI, PCM or PWM."""

from __future__ import annotations

import atexit
import contextlib
import os
import re
from collections.abc import Sequence
from typing import Any

from firmware_host.config import Leds
from firmware_host.config.wiring import SPI_PIN
from firmware_host.drivers import pi
from firmware_host.drivers.protocols import DARK, RGB, DriverError
from firmware_host.drivers.spi import cannot_open

SPI_DEVICE = "/dev/spidev0.0"  # the only one that the library opens
DMA = 10  # channel 5, which older examples use, corrupts the SD card of a Pi 3
SECOND_PWM_CHANNEL = (13, 19)
HW_NOT_SUPPORTED = -3
_USE_SPI = 'Wire the strip to GPIO 10, remove leds.pin and set leds.kind = "spi".'


class UnknownBoard(DriverError):
    """The library does not know this machine."""


class Ws281xStrip:
    def __init__(self, config: Leds) -> None:
        if pi.has_rp1():
            raise UnknownBoard(f"rpi-ws281x cannot drive LEDs on a Pi 5. {_USE_SPI}")
        self._count = len(config.places)
        self._strip: Any = _begun(config)

    def show(self, colours: Sequence[RGB]) -> None:
        if self._strip is None:
            return  # the library would write to freed memory
        for index, (red, green, blue) in enumerate(colours[: self._count]):
            self._strip[index] = red << 16 | green << 8 | blue
        try:
            self._strip.show()
        except RuntimeError as error:
            raise DriverError(
                f"Cannot write to the LEDs: {error}. Check that no other program uses their pin or bus."
            ) from error

    def close(self) -> None:
        if self._strip is None:
            return
        with contextlib.suppress(DriverError):
            self.show([DARK] * self._count)
        strip, self._strip = self._strip, None
        atexit.unregister(strip._cleanup)
        strip._cleanup()


def _begun(config: Leds) -> Any:
    try:
        import rpi_ws281x
    except ImportError as error:
        raise DriverError(
            f"The LEDs need rpi-ws281x: run `pip install rpi-ws281x`. Or do without it: {_USE_SPI}"
        ) from error
    strip = rpi_ws281x.PixelStrip(
        len(config.places),
        config.pin,
        dma=DMA,
        channel=int(config.pin in SECOND_PWM_CHANNEL),
        strip_type=getattr(rpi_ws281x, f"WS2811_STRIP_{config.colour_order}"),
    )
    try:
        strip.begin()
    except RuntimeError as error:
        # The library's exit hook would clean up what was never set up, and crash the process.
        atexit.unregister(strip._cleanup)
        raise _refusal(config, error) from error
    return strip


def _refusal(config: Leds, error: RuntimeError) -> DriverError:
    if re.search(rf"code {HW_NOT_SUPPORTED}\b", str(error)):
        return UnknownBoard(f"rpi-ws281x does not know this machine ({error}). {_USE_SPI}")
    if config.pin != SPI_PIN:
        return DriverError(
            f"Cannot start the LEDs on GPIO {config.pin}: {error}. PWM and PCM need root. "
            f"To do without: {_USE_SPI}"
        )
    try:
        os.close(os.open(SPI_DEVICE, os.O_RDWR))
    except OSError as cause:
        return cannot_open(SPI_DEVICE, cause)
    return DriverError(
        f"Cannot start the LEDs: {error}. Check access to /dev/gpiomem (group gpio), "
        'or set leds.kind = "spi".'
    )
