"""Keeps the display up to date from a thread of its own, and takes the keys' presses."""

from __future__ import annotations

import asyncio
import contextlib
import functools
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from firmware_host.config import Config
from firmware_host.config.display import Display
from firmware_host.core import menu
from firmware_host.core.device import KEYS, Device
from firmware_host.core.feature import Service
from firmware_host.core.hub import Hub
from firmware_host.core.menu_entry import MenuEntry
from firmware_host.core.mode import State
from firmware_host.drivers.displays import SIZES, DisplayDriver, DisplayHardware
from firmware_host.drivers.ports import Ports
from firmware_host.drivers.protocols import DriverError
from firmware_host.errors import Refused
from firmware_host.features.display.keypad import Keypad
from firmware_host.features.display.screen import Screen
from firmware_host.game.events import Event
from firmware_host.sim.simulator import Simulator
from firmware_host.words import msg

if TYPE_CHECKING:
    from firmware_host.drivers.models.displays import ModelledDisplay
    from firmware_host.features.display.drawing import Drawing

T = TypeVar("T")
LIGHTS_FIRST = 0.05  # The display waits for this number of seconds after a change, so that the LEDs go first.
LOOK_SECONDS = 1.0  # Warnings and pages that turn by themselves give no event, so they are looked for.
CLOCK_SECONDS = 0.2
RETRY_SECONDS = 10.0
_NO_EXTRA = msg(
    "The display needs libraries that are not installed. On a Pi, run the installer again. "
    "Elsewhere, install Boardlight with its extra named display."
).with_detail("pip install -e '.[display]'")


@dataclass(frozen=True, slots=True)
class Simulated:
    size: tuple[int, int]
    keys: tuple[str, ...]
    picture: int  # It counts up when the picture changes.
    lines: tuple[str, ...]  # This is all the text that can be seen, from the top down.
    selected: str  # This is the part of it that is highlighted.


@dataclass(frozen=True, slots=True)
class DisplayState(State):
    sim_display: Simulated | None = None


class DisplayService(Service):
    def __init__(
        self, hub: Hub, config: Config, display: Display, device: Device, model: ModelledDisplay | None
    ) -> None:
        self._hub, self._config, self._display, self._device = hub, config, display, device
        self._model, self._size = model, SIZES[display.kind]
        self._hardware = DisplayHardware(config, model or Ports())
        self._keys = KEYS if config.sensors.HAS_KEYS else tuple(config.keys.pins)
        self._chosen = asyncio.Queue[MenuEntry]()
        self._keypad = Keypad(
            hub, self._chosen.put_nowait, has_keys=bool(self._keys), slow=display.kind == "epaper"
        )
        self._changed = asyncio.Event()
        self._thread = ThreadPoolExecutor(1, "display")
        self._driver: DisplayDriver | None = None  # Only that thread touches it.
        self._pictures = 0
        hub.set_state(DisplayState())
        device.on_key(self._press)

    async def serve(self) -> None:
        stop_listening = self._hub.listen(self._hear)
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._keep_showing())
                if self._config.keys.pins:
                    tasks.create_task(self._watch_keys())
                while True:
                    tasks.create_task(menu.carry_out(self._hub, await self._chosen.get()))
        finally:
            stop_listening()
            farewell = msg("The board is switched off.").render(self._hub.settings.language)
            await self._in_thread(functools.partial(self._close, Screen((farewell,))))
            self._thread.shutdown()

    def press_simulated(self, key: str) -> None:
        """The press goes through the modelled board or pin, and comes back through the real driver."""
        if self._model is None or key not in self._keys:
            raise Refused(msg("This board has no such key."))
        if key in self._config.keys.pins:
            self._model.press(key)
        else:
            self._device.send(f"press:{key}")

    async def simulated_png(self) -> bytes:
        if (model := self._model) is None or not self._pictures:
            raise Refused(msg("No simulated display shows anything."))
        from firmware_host.features.display.drawing import as_png

        turned = self._display.upside_down
        return await self._in_thread(lambda: as_png(model.picture, self._size, upside_down=turned))

    def _hear(self, events: Sequence[Event]) -> None:
        self._keypad.hear(events)
        self._changed.set()

    def _press(self, key: str) -> None:
        self._device.send("key")
        self._keypad.press(key)
        self._changed.set()

    async def _watch_keys(self) -> None:
        loop = asyncio.get_running_loop()

        def pressed(key: str) -> None:
            loop.call_soon_threadsafe(self._device.press, key)

        try:
            with await self._in_thread(lambda: self._hardware.open_keys(pressed)):
                await asyncio.Future()
        except DriverError as error:
            self._hub.warn("keys", msg("The keys do not work. {cause}", cause=str(error)))

    async def _keep_showing(self) -> None:
        """Whatever changes during a refresh is shown by the next, so pictures never queue up."""
        hub, shown = self._hub, None
        while True:
            self._changed.clear()
            if (screen := self._keypad.screen()) != shown:
                try:
                    drawing = await self._in_thread(functools.partial(self._show, screen))
                except ImportError:
                    hub.warn("display", _NO_EXTRA)
                    return
                except (DriverError, OSError) as error:
                    shown = None
                    self._keypad.see(None)
                    failure = msg("The display does not work, but you can play on. {cause}", cause=str(error))
                    hub.warn("display", failure)
                    await self._in_thread(self._close)
                    await asyncio.sleep(RETRY_SECONDS)
                    continue
                shown = screen
                hub.warn("display", None)
                self._keypad.see(screen, drawing.selected)
                self._tell_simulator(screen, drawing)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(CLOCK_SECONDS if screen.clocks else LOOK_SECONDS):
                    await self._changed.wait()
                await asyncio.sleep(LIGHTS_FIRST)

    def _tell_simulator(self, screen: Screen, drawing: Drawing) -> None:
        if self._model:
            self._pictures += 1
            header = (*(clock.time for clock in screen.clocks), screen.last_move)
            lines = (*filter(None, header), *(row.text for row in drawing.rows))
            chosen = (
                row for row in drawing.rows if row.choice is not None and row.choice == drawing.selected
            )
            selected = " ".join(row.text for row in chosen)
            self._hub.set_state(
                DisplayState(Simulated(self._size, self._keys, self._pictures, lines, selected))
            )

    async def _in_thread(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    def _show(self, screen: Screen) -> Drawing:
        from firmware_host.features.display.drawing import draw

        drawing = draw(screen, self._size, upside_down=self._display.upside_down)
        self._driver = self._driver or self._hardware.open_display(self._display)
        self._driver.show(drawing.picture)
        return drawing

    def _close(self, last: Screen | None = None) -> None:
        """E-paper keeps its last picture, which must not be a running clock or a password."""
        if self._driver:
            if last:
                with contextlib.suppress(DriverError, OSError):
                    self._show(last)
            self._driver.close()
            self._driver = None


def create(hub: Hub, config: Config) -> DisplayService | None:
    if config.display is None or (device := hub.service(Device)) is None:
        return None
    model = None
    if hub.service(Simulator):
        from firmware_host.drivers.models.displays import ModelledDisplay

        model = ModelledDisplay(config, config.display)
    return DisplayService(hub, config, config.display, device, model)
