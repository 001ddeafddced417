"""Saves the game as it is played, and brings it back after a restart.

The listener only notes what changed. One thread does the writing, and always writes the newest state, so
a slow disk costs neither a light's delay nor a growing queue.
"""

from __future__ import annotations

import asyncio
import logging
import sqlite3
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING, TypeVar

from firmware_host.errors import BoardlightError, Refused
from firmware_host.game.commands import Resume
from firmware_host.game.events import Event, NewGame
from firmware_host.game.record import Record
from firmware_host.storage import damage
from firmware_host.storage.keeper import Keeper
from firmware_host.storage.played import Played
from firmware_host.storage.transfers import Transfers
from firmware_host.storage.trouble import not_saved
from firmware_host.words import msg

if TYPE_CHECKING:
    from firmware_host.config import Config
    from firmware_host.daemon.hub import Hub

log = logging.getLogger(__name__)
T = TypeVar("T")


@dataclass(slots=True)
class _Slot:
    """One game on its way to the disk."""

    number: int  # the view's count of games
    game: Played
    written: Record | None = None
    safe: tuple[str, ...] = ()  # the moves that are on disk, however a write that is under way ends

    @property
    def is_due(self) -> bool:
        return self.game.record != self.written and not self.game.record.has("script")

    def note(self, record: Record) -> None:
        if record is not self.game.record:
            started = self.game.started or (datetime.now() if record.moves else None)
            self.game = Played(record, started, self.game.id)


class Storage:
    def __init__(self, hub: Hub, keeper: Keeper, resumed: Played | None) -> None:
        self.sync_delay = 0.0  # seconds added to each commit, for a benchmark's slow disk
        self.syncs = 0
        self.retry_after = 2.0  # seconds, while the disk refuses
        self.clock_every = 5.0  # the most thinking time that a pulled plug gives back
        self.transfers = Transfers(hub.data_dir, self._importing)
        self._hub = hub
        self._keeper = keeper
        self._thread = ThreadPoolExecutor(1, "storage")
        self._wake = asyncio.Event()
        self._stopping = threading.Event()
        self._changes = 0
        self._slots = [_Slot(hub.view.game, resumed or Played(hub.view.record))]  # the last is on the board
        if resumed:
            self._slots[0].safe = resumed.record.moves
        self._stop_listening = hub.listen(self._hear)
        self._hear(())
        self._show_damage()
        hub.report("stored", self._changes)

    async def serve(self) -> None:
        # Shielded, so that a write is never abandoned before its ids have been noted.
        work = asyncio.gather(self._keep_saving(), self._check())
        try:
            await asyncio.shield(work)
        finally:
            self._stopping.set()
            self._wake.set()
            try:
                await work
            finally:
                self._stop_listening()
                await self._in_thread(self._keeper.close)
                self._thread.shutdown()

    def _importing(self, progress: dict[str, int] | None) -> None:
        self._hub.report("importing", progress)
        if progress is None:
            self._list_changed()

    def _list_changed(self) -> None:
        self._changes += 1
        self._hub.report("stored", self._changes)

    def _hear(self, events: Sequence[Event]) -> None:
        view = self._hub.view
        for event in events:
            if isinstance(event, NewGame):
                self._slots[-1].note(event.previous)
                self._slots.append(_Slot(view.game, Played(Record())))
        slot = self._slots[-1]
        if slot.number == view.game:  # else an earlier listener has begun a game, and that news comes next
            slot.note(view.record)
        self._report_saved()
        if len(self._slots) > 1 or slot.is_due:
            self._wake.set()

    def _report_saved(self) -> None:
        view, slot = self._hub.view, self._slots[-1]
        safe = slot.safe if slot.number == view.game else ()
        self._hub.report("saved", len(_common(safe, view.record.moves)))

    async def _keep_saving(self) -> None:
        while True:
            self._wake.clear()
            last = self._stopping.is_set()
            saved = await self._save()
            if last:
                return
            clock = self._hub.view.clock
            ticking = self.clock_every if clock and clock.running is not None else None
            with suppress(TimeoutError):
                async with asyncio.timeout(ticking if saved else self.retry_after):
                    await self._wake.wait()

    async def _save(self) -> bool:
        """Write every game that has changed. False if the disk refused."""
        self._slots[-1].note(self._record_now())
        self._slots[:-1] = [
            slot for slot in self._slots[:-1] if slot.is_due and (slot.game.record.moves or slot.game.id)
        ]
        due = [slot for slot in self._slots if slot.is_due]
        if not due:
            return True
        for slot in due:
            slot.safe = _common(slot.safe, slot.game.record.moves)
        games = [slot.game for slot in due]
        try:
            saved = await self._in_thread(lambda: self._keeper.save(games, self.sync_delay))
        except (sqlite3.Error, OSError, BoardlightError) as error:
            for slot in due:
                slot.written = None
            self._hub.warn("storage", not_saved(error))
            return False
        finally:
            self._show_damage()
        self._written(due, saved)
        return True

    def _written(self, slots: list[_Slot], games: list[Played]) -> None:
        self.syncs += 1
        listed = False
        for slot, game in zip(slots, games, strict=True):
            before = slot.written or Record()
            listed |= (before.moves, before.result) != (game.record.moves, game.record.result)
            slot.written, slot.safe = game.record, game.record.moves
            slot.game = replace(slot.game, id=game.id, started=game.started or slot.game.started)
        self._hub.warn("storage", None)
        self._report_saved()
        if listed:
            self._list_changed()

    def _record_now(self) -> Record:
        return self._hub.view.record

    async def _check(self) -> None:
        """Look for damage in the old games, which saving never reads."""
        if await asyncio.to_thread(damage.is_sound, self._keeper.data_dir, self._stopping.is_set):
            return
        if self._keeper.aside is None and not self._stopping.is_set():
            self._keeper.condemned = True
            self._slots[-1].written = None
            self._wake.set()

    def _show_damage(self) -> None:
        if aside := self._keeper.aside:
            warning = msg(
                "The file of saved games was damaged, and has been set aside as {file}. "
                "The games that could still be read were kept.",
                file=str(aside),
            )
            self._hub.warn("storage-damaged", warning)

    async def _in_thread(self, call: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, call)


def _common(one: tuple[str, ...], other: tuple[str, ...]) -> tuple[str, ...]:
    """The moves with which both lines begin."""
    if one == other[: len(one)]:
        return one
    return one[: next((ply for ply, move in enumerate(other) if move != one[ply]), len(other))]


def create(hub: Hub, config: Config) -> Storage:
    """Raises `BoardlightError` for a second daemon on the same data, and for a newer database."""
    keeper = Keeper(hub.data_dir)
    try:
        last = keeper.load()
    except BoardlightError:
        keeper.close()
        raise
    if last:
        try:
            hub.submit(Resume(record=last.record))
        except Refused as refusal:
            log.warning("The last game stays in the list, but cannot be resumed: %s", refusal)
            last = None
    return Storage(hub, keeper, last)
