"""Chooses the strip driver that a config names, or that suits this machine."""

from __future__ import annotations

import importlib.util
import os
from collections.abc import Sequence

from firmware_host.config import Leds
from firmware_host.config.wiring import SPI_DEVICE, SPI_PIN
from firmware_host.drivers import pi, ws281x
from firmware_host.drivers.protocols import RGB, DriverError, Strip
from firmware_host.drivers.spi import SpiDevice, SpiStrip


class NoStrip:
    def show(self, colours: Sequence[RGB]) -> None:
        pass

    def close(self) -> None:
        pass


def strip_kind(config: Leds) -> str:
    """`config.kind`, with "auto" turned into "ws281x", "spi" or "none"."""
    if config.kind != "auto":
        return config.kind
    if config.pin != SPI_PIN:
        return "ws281x"
    if pi.pi_model() is None:
        return "spi" if os.path.exists(config.device) else "none"
    if pi.has_rp1() or config.device != SPI_DEVICE or not importlib.util.find_spec("rpi_ws281x"):
        return "spi"
    return "ws281x"


def open_strip(config: Leds) -> Strip:
    """Raises `DriverError`."""
    kind = strip_kind(config)
    if kind == "none":
        return NoStrip()
    if kind == "ws281x":
        try:
            return ws281x.Ws281xStrip(config)
        except DriverError:
            # Unlike the library, the encoder needs neither /dev/gpiomem nor a board revision that it knows.
            if config.kind != "auto" or config.pin != SPI_PIN:
                raise
    return SpiStrip(config, SpiDevice(config.device))
