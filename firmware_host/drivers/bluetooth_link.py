"""Finds and connects to a Chessnut over Bluetooth LE, through bleak.

As a program it prints the boards in range as JSON, so that the daemon itself never loads bleak.
"""

from __future__ import annotations

import asyncio
import contextlib
import json
import threading
from collections import deque
from typing import TYPE_CHECKING

from firmware_host.drivers import chessnut_wire as wire
from firmware_host.drivers.hid_link import NO_EXTRA
from firmware_host.drivers.protocols import DriverError
from firmware_host.words import Message, msg

if TYPE_CHECKING:
    from bleak import BleakClient
    from bleak.backends.device import BLEDevice

OUT_OF_REACH = msg(
    "The Chessnut cannot be reached. Switch it on, charge it or bring it closer. "
    "If a phone or another app is connected to it, close that app."
)
NO_RADIO = msg("This computer has no Bluetooth, or its Bluetooth service is not running. Use the USB cable.")
RADIO_OFF = msg("This computer's Bluetooth is off. Switch it on. On a Pi, run the installer again.")
NOT_ALLOWED = msg(
    "Boardlight may not use Bluetooth. On Linux, add its user to the group bluetooth. "
    "On a Mac, allow Bluetooth for the terminal in the privacy settings."
)
SEARCH_SECONDS = 5.0
CONNECT_SECONDS = 20.0
CLOSE_SECONDS = 0.7  # The scanner's process has one second to end.


class BluetoothLink:
    """bleak runs in a thread of its own, so that no scan waits for the radio."""

    def __init__(self, address: str) -> None:
        self.ready = False
        self._address = address
        self._failure: Message | None = None
        self._reports: deque[bytes] = deque(maxlen=256)
        self._commands: asyncio.Queue[bytes | None] = asyncio.Queue()  # None ends the connection.
        self._loop = asyncio.new_event_loop()
        self._task = self._loop.create_task(self._connect())
        self._thread = threading.Thread(target=self._run, name="bluetooth", daemon=True)
        self._thread.start()

    def read(self) -> bytes:
        if self._reports:
            return self._reports.popleft()
        if self._failure:
            raise DriverError(self._failure.render())
        return b""

    def write(self, command: bytes | None) -> None:
        with contextlib.suppress(RuntimeError):  # The connection has ended, as `read` will say.
            self._loop.call_soon_threadsafe(self._commands.put_nowait, command)

    def close(self) -> None:
        self.write(None)
        if not self.ready:
            with contextlib.suppress(RuntimeError):
                self._loop.call_soon_threadsafe(self._task.cancel)
        self._thread.join(CLOSE_SECONDS)

    def _run(self) -> None:
        failure = OUT_OF_REACH
        try:
            with contextlib.closing(self._loop):
                self._loop.run_until_complete(self._task)
        except (Exception, asyncio.CancelledError) as error:  # Each backend of bleak has errors of its own.
            failure = explain(error)
        self._failure = failure

    async def _connect(self) -> None:
        from bleak import BleakClient, BleakScanner

        held = (device for device in await _connected() if device.address.upper() == self._address)
        device = next(held, None) or await BleakScanner.find_device_by_address(self._address, SEARCH_SECONDS)
        if device is not None:
            gone = self._commands.put_nowait
            async with BleakClient(device, lambda _: gone(None), timeout=CONNECT_SECONDS) as client:
                await self._talk(client)

    async def _talk(self, client: BleakClient) -> None:
        for characteristic in (wire.POSITION_CHARACTERISTIC, wire.ANSWER_CHARACTERISTIC):
            await client.start_notify(characteristic, lambda _, data: self._reports.append(bytes(data)))
        self.ready = True
        while (command := await self._commands.get()) is not None:
            await client.write_gatt_char(wire.COMMAND_CHARACTERISTIC, command, response=True)


async def _connected() -> list[BLEDevice]:
    """A connected board does not advertise, and BlueZ stays connected when its program has been killed."""
    from bleak import BleakAdapter

    return await (await BleakAdapter.get()).get_connected_devices([wire.POSITION_SERVICE])


def explain(error: BaseException) -> Message:
    """The sentence for an error of bleak's. A `reason` is its `BleakBluetoothNotAvailableReason`."""
    reason = getattr(getattr(error, "reason", None), "name", "")
    dbus_error = getattr(error, "dbus_error", "")
    if isinstance(error, ImportError):
        return NO_EXTRA
    if (
        reason.startswith("DENIED")
        or dbus_error.endswith("AccessDenied")
        or isinstance(error, PermissionError)
    ):
        return NOT_ALLOWED
    if reason == "POWERED_OFF" or dbus_error.endswith("NotReady"):
        return RADIO_OFF
    no_bluez = dbus_error.startswith(("org.freedesktop.systemd1", "org.freedesktop.DBus.Error.S"))
    if reason or no_bluez or isinstance(error, FileNotFoundError | ConnectionRefusedError):
        return NO_RADIO
    return OUT_OF_REACH


async def in_range() -> dict[str, str]:
    """The name of each Chessnut, by its address."""
    from bleak import BleakScanner

    names = {device.address: device.name for device in await _connected()}
    for device, advert in (await BleakScanner.discover(SEARCH_SECONDS, return_adv=True)).values():
        names[device.address] = advert.local_name or device.name
    # A Chessnut Move has motors, and other commands for its LEDs.
    return {
        address.upper(): name
        for address, name in names.items()
        if name and name.startswith(wire.NAME_PREFIX) and "Move" not in name
    }


if __name__ == "__main__":
    try:
        print(json.dumps({"boards": asyncio.run(in_range()), "problem": None}))
    except Exception as error:
        print(json.dumps({"boards": {}, "problem": explain(error).text}))
