"""The USB and Bluetooth links, on stand-ins for hidapi's device and bleak's client."""

import asyncio
import os
import time
from contextlib import closing
from types import SimpleNamespace

import bleak
import pytest
from bleak.exc import BleakBluetoothNotAvailableError, BleakBluetoothNotAvailableReason, BleakDBusError

from firmware_host.drivers import DriverError, bluetooth_link, hid_link
from firmware_host.drivers import chessnut_wire as wire
from firmware_host.drivers.bluetooth_link import BluetoothLink

ADDRESS = "00:1B:10:A2:3C:4D"


class Radio:
    """It is bleak's adapter, scanner and client at once."""

    def __init__(self, monkeypatch):
        self.advertising, self.connected, self.written, self.notify = [], [], [], {}
        self.failure, self.open = None, False
        for name in ("BleakAdapter", "BleakScanner", "BleakClient"):
            monkeypatch.setattr(bleak, name, self)

    async def get(self):
        if self.failure:
            raise self.failure
        return self

    async def get_connected_devices(self, services):
        return self.connected

    async def find_device_by_address(self, address, timeout):
        return next((device for device in self.advertising if device.address == address), None)

    async def discover(self, timeout, return_adv):
        return {each.address: (each, SimpleNamespace(local_name=each.name)) for each in self.advertising}

    def __call__(self, device, on_disconnect, timeout):
        loop = asyncio.get_running_loop()
        self.drop = lambda: loop.call_soon_threadsafe(on_disconnect, self)
        return self

    async def __aenter__(self):
        self.open = True
        return self

    async def __aexit__(self, *_):
        self.open = False

    async def start_notify(self, characteristic, callback):
        self.notify[characteristic] = callback

    async def write_gatt_char(self, characteristic, data, response):
        self.written.append((characteristic, data))


@pytest.fixture
def radio(monkeypatch):
    return Radio(monkeypatch)


def until(condition):
    end = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.002)


@pytest.mark.parametrize("where", ["advertising", "connected"])
def test_it_connects_also_to_a_board_that_bluez_still_holds_and_sends_all_before_it_leaves(where, radio):
    setattr(radio, where, [bleak.BLEDevice(ADDRESS, "Chessnut Air", None)])
    with closing(BluetoothLink(ADDRESS)) as link:
        until(lambda: link.ready)
        radio.notify[wire.POSITION_CHARACTERISTIC](None, bytearray(b"position"))
        radio.notify[wire.ANSWER_CHARACTERISTIC](None, bytearray(b"answer"))
        assert [link.read() for _ in range(3)] == [b"position", b"answer", b""]
        link.write(b"dark")
    until(lambda: not radio.open)
    assert radio.written == [(wire.COMMAND_CHARACTERISTIC, b"dark")]


def test_a_board_that_goes_out_of_range_is_an_error(radio):
    radio.advertising = [bleak.BLEDevice(ADDRESS, "Chessnut Air", None)]
    with closing(BluetoothLink(ADDRESS)) as link:
        until(lambda: link.ready)
        radio.drop()
        with pytest.raises(DriverError, match="bring it closer"):
            until(link.read)


def unavailable(reason):
    return BleakBluetoothNotAvailableError("", BleakBluetoothNotAvailableReason[reason])


@pytest.mark.parametrize(
    ("failure", "fix"),
    [
        (None, "close that app"),
        (unavailable("POWERED_OFF"), "Bluetooth is off"),
        (unavailable("NO_BLUETOOTH"), "USB cable"),
        (unavailable("DENIED_BY_USER"), "privacy settings"),
        (BleakDBusError("org.freedesktop.DBus.Error.AccessDenied", []), "group bluetooth"),
        (BleakDBusError("org.freedesktop.DBus.Error.ServiceUnknown", []), "is not running"),
        (FileNotFoundError(), "is not running"),
        (ImportError(), "hidapi and bleak"),
    ],
)
def test_each_failure_of_bluetooth_names_its_fix(failure, fix, radio):
    radio.failure = failure
    with closing(BluetoothLink(ADDRESS)) as link, pytest.raises(DriverError, match=fix):
        until(link.read)


async def test_only_chessnuts_that_we_can_light_are_listed(radio):
    names = ["Chessnut Air", "Headphones", None, "Chessnut Move"]
    radio.advertising = [bleak.BLEDevice(f"0{n}", name, None) for n, name in enumerate(names)]
    radio.connected = [bleak.BLEDevice("0a", "Chessnut GO", None)]
    assert await bluetooth_link.in_range() == {"00": "Chessnut Air", "0A": "Chessnut GO"}


@pytest.mark.parametrize(("allowed", "fix"), [(False, "Run the installer"), (True, "Close that program")])
def test_a_usb_board_that_does_not_open_names_its_fix(allowed, fix, tmp_path, monkeypatch):
    (node := tmp_path / "hidraw0").touch()  # The real hidapi refuses it, since it is no device.
    monkeypatch.setattr(os, "access", lambda path, mode: allowed)
    with pytest.raises(DriverError, match=fix):
        hid_link.HidLink(bytes(node))
