"""A Bluetooth LE peripheral for one app at a time, through BlueZ. Importing this loads dbus-fast.

BlueZ does not say who has subscribed, so the app is the first device that writes. Other devices, such as a
keyboard or the Chessnut that is this very board, never write to us and are left alone.
"""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from dbus_fast import AuthError, BusType, DBusError, Message, MessageFlag, MessageType
from dbus_fast.aio import MessageBus

from firmware_host import words
from firmware_host.drivers import chessnut_wire as wire
from firmware_host.errors import Refused
from firmware_host.features.apps import gatt, problems

BLUEZ, DBUS = "org.bluez", "org.freedesktop.DBus"
ADAPTER, DEVICE = f"{BLUEZ}.Adapter1", f"{BLUEZ}.Device1"
GATT_MANAGER, ADVERTISER = f"{BLUEZ}.GattManager1", f"{BLUEZ}.LEAdvertisingManager1"
APPLICATION, ADVERTISEMENT = "/boardlight/gatt", "/boardlight/advertisement"
CALL_SECONDS = 5.0
ATT_HEADER = 3  # A notification holds this number of bytes less than the MTU.
_SIGNALS = (
    f"sender='{DBUS}',member='NameOwnerChanged',arg0='{BLUEZ}'",
    f"sender='{BLUEZ}',member='InterfacesRemoved'",
    f"sender='{BLUEZ}',member='PropertiesChanged',arg0='{ADAPTER}'",
    f"sender='{BLUEZ}',member='PropertiesChanged',arg0='{DEVICE}'",
)


class Peripheral:
    """`changed` is called when `app` or `problem` has changed. After a problem, close it and open another."""

    def __init__(self, written: Callable[[bytes], None], changed: Callable[[], None]) -> None:
        self.app: str | None = None  # It is the D-Bus path of the app's device.
        self.problem: words.Message | None = None
        self._written, self._changed = written, changed
        self._adapter = ""
        self._advertising = False
        self._mtu = 0
        self._positions = gatt.Notifying(wire.POSITION_CHARACTERISTIC, f"{APPLICATION}/s0", self._let_go)
        self._answers = gatt.Notifying(wire.ANSWER_CHARACTERISTIC, f"{APPLICATION}/s1")

    async def open(self) -> None:
        """Raises `Refused`, with the fix."""
        with _explaining():
            async with asyncio.timeout(CALL_SECONDS):
                self._bus = await MessageBus(bus_type=BusType.SYSTEM).connect()
        try:
            self._bus.add_message_handler(self._hear)
            for rule in _SIGNALS:
                await self._call("/org/freedesktop/DBus", DBUS, "AddMatch", "s", rule, to=DBUS)
            self._export(await self._find_adapter())
            await self._call(self._adapter, GATT_MANAGER, "RegisterApplication", "oa{sv}", APPLICATION, {})
            await self.keep_advertising()
        except BaseException:
            self._bus.disconnect()
            raise

    async def close(self) -> None:
        """BlueZ forgets the services and the advertisement of a program that leaves the bus."""
        app, self.app = self.app, None
        try:
            if app:
                with contextlib.suppress(Refused):
                    await self._call(app, DEVICE, "Disconnect")
        finally:
            self._bus.disconnect()

    async def keep_advertising(self) -> None:
        """Advertise only while there is no app, so that a second one finds nothing. Raises `Refused`."""
        if not self._bus.connected:
            raise Refused(problems.NO_BLUEZ)
        if self._advertising and self.app:
            await self._call(self._adapter, ADVERTISER, "UnregisterAdvertisement", "o", ADVERTISEMENT)
            self._advertising = False
        elif not (self._advertising or self.app):
            await self._call(self._adapter, ADVERTISER, "RegisterAdvertisement", "oa{sv}", ADVERTISEMENT, {})
            self._advertising = True

    def send_position(self, message: bytes) -> None:
        """BlueZ would cut off what does not fit, and PicoChess asks for an MTU that is one byte short."""
        if self.app and self._bus.connected:
            size = self._mtu - ATT_HEADER
            for start in range(0, len(message), size):
                self._positions.notify(message[start : start + size])

    def answer(self, message: bytes) -> None:
        """PicoChess subscribes only to positions, and BlueZ sends nothing that is not subscribed to."""
        (self._answers if self._answers.subscribed else self._positions).notify(message)

    async def _find_adapter(self) -> str:
        """Returns the address of the radio that is used."""
        (objects,) = await self._call("/", f"{DBUS}.ObjectManager", "GetManagedObjects")
        able = {
            path: has[ADAPTER] for path, has in objects.items() if {GATT_MANAGER, ADVERTISER} <= has.keys()
        }
        for path, adapter in sorted(able.items()):
            if adapter["Powered"].value:
                self._adapter = path
                return str(adapter["Address"].value)
        raise Refused(problems.RADIO_OFF if able else problems.NO_RADIO)

    def _export(self, address: str) -> None:
        for path, interface in {
            "s0": gatt.GattService(wire.POSITION_SERVICE),
            "s0/c0": self._positions,
            "s1": gatt.GattService(wire.COMMAND_SERVICE),
            "s1/c0": gatt.Writable(wire.COMMAND_CHARACTERISTIC, f"{APPLICATION}/s1", self._write),
            "s1/c1": self._answers,
        }.items():
            self._bus.export(f"{APPLICATION}/{path}", interface)
        self._bus.export(ADVERTISEMENT, gatt.Advertisement(address))

    async def _call(
        self, path: str, interface: str, member: str, signature: str = "", *body: object, to: str = BLUEZ
    ) -> list[Any]:
        with _explaining():
            async with asyncio.timeout(CALL_SECONDS):
                reply = await self._bus.call(
                    Message(to, path, interface, member, signature=signature, body=[*body])
                )
            if reply.message_type is MessageType.ERROR:
                raise DBusError(reply.error_name or "", str(reply.body))
            return list(reply.body)

    def _write(self, device: str, mtu: int, data: bytes) -> None:
        if self.app not in (None, device):
            self._bus.send(Message(BLUEZ, device, DEVICE, "Disconnect", flags=MessageFlag.NO_REPLY_EXPECTED))
            return
        is_new, self.app, self._mtu = self.app is None, device, mtu
        if is_new:
            self._changed()
        self._written(data)

    def _let_go(self) -> None:
        if self.app:
            self.app = None
            self._changed()

    def _hear(self, signal: Message) -> None:
        if signal.message_type is not MessageType.SIGNAL:
            return
        match signal.member, signal.body:
            case "NameOwnerChanged", [_, old, _] if old:
                self._fail(problems.NO_BLUEZ)
            case "InterfacesRemoved", [self._adapter, gone] if ADAPTER in gone:
                self._fail(problems.NO_RADIO)
            case "InterfacesRemoved", [self.app, gone] if DEVICE in gone:
                self._let_go()
            case "PropertiesChanged", [_, {"Powered": on}, _] if (
                signal.path == self._adapter and not on.value
            ):
                self._fail(problems.RADIO_OFF)
            case "PropertiesChanged", [_, {"Connected": on}, _] if signal.path == self.app and not on.value:
                self._let_go()

    def _fail(self, problem: words.Message) -> None:
        self.problem, self.app = problem, None
        self._changed()


@contextlib.contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except (PermissionError, AuthError) as error:
        raise Refused(problems.NOT_ALLOWED) from error
    except (OSError, EOFError) as error:  # There is no bus, or a call has timed out.
        raise Refused(problems.NO_BLUEZ) from error
    except DBusError as error:
        if error.type == f"{DBUS}.Error.AccessDenied":
            raise Refused(problems.NOT_ALLOWED) from error
        is_bluez = error.type.startswith(BLUEZ)
        raise Refused(problems.FAILED.with_detail(error.type) if is_bluez else problems.NO_BLUEZ) from error
