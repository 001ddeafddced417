"""The one owner of the game. Readings and commands go in; the page and the services watch what comes out.

Use it from the event loop's thread only. It sets no timers and does no I/O, so tests drive it on a
virtual clock.
"""

from __future__ import annotations

import asyncio
import logging
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

import chess

from firmware_host.daemon.settings import Settings
from firmware_host.daemon.state import describe
from firmware_host.game.commands import Command
from firmware_host.game.events import Event, Notice
from firmware_host.game.table import Table
from firmware_host.game.view import View
from firmware_host.trace.recorder import Recorder
from firmware_host.words import Message

log = logging.getLogger(__name__)
Listener = Callable[[Sequence[Event]], None]
T = TypeVar("T")


class Service(Protocol):
    """A feature beside the game. Its module's `create(hub, config)` returns it, or None if it is off.

    `create` runs before the first reading and before the page is served, so it must be quick.
    `serve` runs until it is cancelled, and cleans up in a `finally`.
    """

    async def serve(self) -> None: ...


class Hub:
    def __init__(self, now: Callable[[], float], data_dir: Path, settings: Settings | None = None) -> None:
        self.now = now  # monotonic seconds, the same clock as the readings'
        self.data_dir = data_dir
        self.settings = settings or Settings()
        self.services: list[object] = []
        self.drain: Callable[[], None] = lambda: None  # brings in readings that came before a command
        self._table = Table()
        self._recorder = Recorder()
        self._listeners: list[Listener] = []
        self._queue: deque[Sequence[Event]] = deque()
        self._watchers: set[asyncio.Event] = set()
        self._reports: dict[str, Any] = {}
        self._warnings: dict[str, Message] = {}
        self.submit(self.settings.options())

    @property
    def view(self) -> View:
        return self._table.view

    @property
    def deadline(self) -> float | None:
        """When `tick` is next due."""
        return self._table.deadline

    def sense(self, t: float, raw: chess.Bitboard) -> None:
        self._advance(max(t, self._table.now))
        t = self._table.now
        self._recorder.reading(t, raw, self._table)
        self._publish(self._table.sense(t, raw))

    def tick(self) -> None:
        self._advance(max(self.now(), self._table.now))

    def submit(self, command: Command) -> None:
        """Carry out a command now, or raise `Refused`."""
        self.drain()
        self.tick()
        t = self._table.now
        self._recorder.cut(t, self._table)
        events = self._table.command(t, command)
        self._recorder.command(t, command)
        self._publish(events, changed=True)

    def configure(self, settings: Settings) -> None:
        before, self.settings = self.settings, settings
        if settings.options() != before.options():
            self.submit(settings.options())
        self._publish((), changed=True)

    def say(self, message: Message) -> None:
        """Have a sentence spoken and shown, as a `Notice` event."""
        self._publish([Notice(self.now(), message)])

    def report(self, key: str, value: Any) -> None:
        """Put a JSON value under `key` in the state. A `Message` anywhere in it is translated."""
        if key not in self._reports or self._reports[key] != value:
            self._reports[key] = value
            self._wake()

    def warn(self, key: str, message: Message | None) -> None:
        """Show a standing warning on the page and log it once; None clears it."""
        if self._warnings.get(key) == message:
            return
        if message is None:
            del self._warnings[key]
        else:
            self._warnings[key] = message
            log.warning("%s", message.render())
        self._wake()

    def state(self, language: str | None = None) -> dict[str, Any]:
        """What `GET /api/state` returns."""
        language = language or self.settings.language
        return describe(self.view, self.now(), self.settings, self._warnings, self._reports, language)

    def trace(self) -> str:
        """The recent readings and commands, as a file that `boardlight replay` runs."""
        self.drain()
        self.tick()
        return self._recorder.text(self._table.now)

    def listen(self, listener: Listener) -> Callable[[], None]:
        """Call `listener` with each batch of events, in order, and return what stops that.

        A correction's `Undone` and `Moved` share a batch; a command or setting may give an empty one.
        Listeners are on the path from sensor to light: note what happened and return. They may `submit`.
        """
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    async def watch(self) -> AsyncIterator[View]:
        """Yield at once, and again whenever the state has changed. A slow watcher skips states."""
        changed = asyncio.Event()
        self._watchers.add(changed)
        try:
            while True:
                changed.clear()
                yield self.view
                await changed.wait()
        finally:
            self._watchers.discard(changed)

    def service(self, kind: type[T]) -> T | None:
        return next((service for service in self.services if isinstance(service, kind)), None)

    def _advance(self, t: float) -> None:
        """Timer by timer, so that a listener sees the view that goes with its events."""
        while (due := self._table.deadline) is not None and due <= t:
            self._publish(self._table.advance(due), changed=True)
        self._table.advance(max(t, self._table.now))

    def _publish(self, events: Sequence[Event], *, changed: bool = False) -> None:
        if not events and not changed:
            return
        self._queue.append(events)
        if len(self._queue) > 1:  # a listener caused this: it waits until all have heard the batch before
            return
        while self._queue:
            for listener in list(self._listeners):
                try:
                    listener(self._queue[0])
                except Exception:
                    log.exception("A listener failed; the game goes on")
            self._queue.popleft()
        self._wake()

    def _wake(self) -> None:
        for changed in self._watchers:
            changed.set()
