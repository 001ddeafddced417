"""Finds and opens a Chessnut on USB, through hidapi."""

from __future__ import annotations

import importlib
import os
import sys
from typing import Any

from firmware_host.drivers import chessnut_wire as wire
from firmware_host.drivers.protocols import DriverError
from firmware_host.words import msg

NO_EXTRA = msg("A Chessnut needs the libraries hidapi and bleak. Install them, and start Boardlight again.")
NO_PERMISSION = msg(
    "Boardlight may not open the Chessnut on USB. Run the installer, or allow it as the guide "
    "“Use a bought board” shows. Then plug the board in again."
)
HELD = msg("Another program is using the Chessnut on USB. Close that program.")
UNPLUGGED = msg("The Chessnut is no longer on USB. Switch it on, or plug its cable in again.")
REPORT_BYTES = 256


def plugged_in() -> list[dict[str, Any]]:
    """hidapi's description of each Chessnut. The same device may have other interfaces too."""
    return [
        device
        for device in _hidapi().enumerate(wire.USB_VENDOR, 0)
        if device["product_id"] in wire.USB_PRODUCTS and device["usage_page"] == wire.USB_USAGE_PAGE
    ]


def _hidapi() -> Any:
    try:
        # On Linux the module `hid` goes through libusb, which gives no usage page and needs wider rights.
        return importlib.import_module("hidraw" if sys.platform == "linux" else "hid")
    except ImportError as error:
        raise DriverError(NO_EXTRA.render()) from error


class HidLink:
    ready = True

    def __init__(self, path: bytes) -> None:
        self._device = _hidapi().device()
        try:
            self._device.open_path(path)
            self._device.set_nonblocking(True)
        except OSError as error:
            closed = os.path.exists(path) and not os.access(path, os.R_OK | os.W_OK)
            raise DriverError((NO_PERMISSION if closed else HELD).render()) from error

    def read(self) -> bytes:
        try:
            return bytes(self._device.read(REPORT_BYTES))
        except (OSError, ValueError) as error:
            raise DriverError(UNPLUGGED.render()) from error

    def write(self, command: bytes) -> None:
        """The command's type stands where a report id would, as in the maker's library."""
        try:
            if self._device.write(command) < 0:
                raise OSError
        except (OSError, ValueError) as error:
            raise DriverError(UNPLUGGED.render()) from error

    def close(self) -> None:
        self._device.close()
