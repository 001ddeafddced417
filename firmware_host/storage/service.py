"""Saves the game as it is played, and brings it back after a restart.

The listener only notes what changed. One thread does the writing, and always writes the newest state, so
a slow disk costs neither a light's delay nor a growing queue.
"""

from __future__ import annotations

import asyncio
import logging
import sqlite3
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from firmware_host.core.mode import State
from firmware_host.errors import BoardlightError, Refused
from firmware_host.game.commands import Resume, Start
from firmware_host.game.events import Event
from firmware_host.game.record import Record
from firmware_host.storage import database, deleting, library, played, salvage, versions
from firmware_host.storage.errors import NEARLY_FULL, explained, not_saved
from firmware_host.storage.played import Played
from firmware_host.storage.versions import Version
from firmware_host.storage.write_queue import WriteQueue
from firmware_host.storage.writer import DatabaseWriter
from firmware_host.words import Message, msg

if TYPE_CHECKING:
    from firmware_host.config import Config
    from firmware_host.core.hub import Hub

log = logging.getLogger(__name__)
T = TypeVar("T")

RETRY_SECONDS = 2.0  # Saving is tried this often while the disk refuses.
CLOCK_SECONDS = 5.0  # A running clock is saved this often, so a pulled plug gives back no more thinking time.
_DECIDED_BY_LICHESS = msg("This game is on the board, and lichess decides its moves. Leave it first.")
_UNFINISHED_LINKS = "link IS NOT NULL AND score = '*'"


@dataclass(frozen=True, slots=True)
class StorageState(State):
    saved: int  # This number of moves of the game on the board are safe on disk.
    stored: int  # It counts up whenever the list of games changes.
    salvaged: bool  # The warning of a damaged database can be dismissed.


class Storage:
    def __init__(self, hub: Hub, writer: DatabaseWriter, resumed: Played | None) -> None:
        self._hub = hub
        self._writer = writer
        self._thread = ThreadPoolExecutor(1, "storage")
        self._wake = asyncio.Event()
        self._writing = asyncio.Lock()
        self._stopping = threading.Event()
        self._changes = 0
        self._queue = WriteQueue(hub.view, resumed)
        self._taken_off: tuple[int, int] | None = None  # This deletion took this game off the board.
        self._news: object = None
        self._listed: object = None
        self._stop_listening = hub.listen(self._hear)
        self._hear(())
        self._show_damage()

    async def serve(self) -> None:
        # The work is shielded, so that a write is never abandoned before its ids have been noted.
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
                await self._in_thread(self._writer.close)
                self._thread.shutdown()

    @property
    def changes(self) -> int:
        """It counts up whenever the list of games changes."""
        return self._changes

    def list_changed(self) -> None:
        self._changes += 1
        self._show_state()

    @property
    def current(self) -> Played:
        """The game on the board, with its id and the time of its first move once it has them."""
        return self._queue.current

    async def wait_for_salvage(self) -> None:
        """Let a salvage that is under way finish, so that the list is not shown empty meanwhile."""
        if self._writer.needs_salvage:
            async with self._writing:
                pass

    async def bring_back(self, number: int, version: int) -> bool:
        """Make an earlier version the game again, and keep what it replaces. False if there is none such."""
        async with self._caught_up():
            game = await self._run(lambda connection: played.read(connection, number))
            record = next((v.record for v in library.earlier_versions(game) if v.id == version), None)
            if game is None or record is None:
                return False
            await self._replace(game, record)
        return True

    async def correct(self, number: int, change: Callable[[Record], Record]) -> bool:
        """Change a played game, and keep what it was as a version. False if there is no such game."""
        async with self._caught_up():
            game = await self._run(lambda connection: played.read(connection, number))
            if game and (record := await asyncio.to_thread(change, game.record)) != game.record:
                await self._replace(game, record)
        return game is not None

    def continue_from(self, record: Record) -> None:
        """Start a game after the moves of a stored one. It joins the list with the player's first move."""
        self._hub.submit(Start(record=record, reason="continued"))

    async def change(self, job: Callable[[sqlite3.Connection], T]) -> T:
        """Do a job in one transaction, between two saves."""
        async with self._caught_up():
            return await self._transact(job)

    async def delete(self, number: int) -> tuple[int, int]:
        """Return the deletion's id and its count of games. The game on the board makes way for a new one."""
        async with self._caught_up():
            self._hub.drain()
            self._hub.tick()
            if on_board := number in self._queue.numbers:
                if self._hub.view.record.link and not self._hub.view.record.result:
                    raise Refused(_DECIDED_BY_LICHESS)
                self._hub.submit(Start())
            if warning := await self._save():
                raise Refused(warning)
            deletion, count = await self._transact(
                lambda connection: deleting.delete_game(connection, number)
            )
            if on_board:
                self._taken_off = deletion, number
        self.list_changed()
        return deletion, count or on_board  # The computer's unanswered opening has gone by itself.

    async def undo_deletion(self, deletion: int) -> int | None:
        """A game that was deleted from the board returns there, unless the board is in use by now."""
        async with self._caught_up():
            count = await self._transact(lambda connection: deleting.undo(connection, deletion))
            if count and self._taken_off and self._taken_off[0] == deletion:
                number = self._taken_off[1]
                game = await self._run(lambda connection: played.read(connection, number))
                self._hub.drain()
                self._hub.tick()
                is_free = not self._hub.view.record.moves and not self._hub.view.record.link
                if game and is_free and not self._hub.mode and not game.record.result:
                    self._hub.submit(Start(record=game.record, reason="brought-back"))
                    await self._save()
        self.list_changed()
        return count

    async def unfinished_links(self) -> list[Record]:
        """The lichess games that were left before they had a result, newest first."""
        async with self._caught_up():
            games = await self._run(lambda connection: played.find(connection, _UNFINISHED_LINKS))
        records = (game.record for game in reversed(games) if game.record.link != self._hub.view.record.link)
        return [record for record in records if record.has("lichess") and record.result is None]

    async def update_linked(self, record: Record) -> None:
        """Replace the stored game that has this record's link, unless it is on the board."""
        async with self._caught_up():
            games = await self._run(lambda connection: played.find(connection, "link = ?", record.link))
            if games and games[0].record != record and record.link != self._hub.view.record.link:
                await self._replace(games[0], record)

    async def dismiss_warning(self) -> None:
        with explained(self._writer.data_dir):
            await self._in_thread(self._writer.dismiss_warning)
        self._show_damage()

    async def _replace(self, game: Played, record: Record) -> None:
        """An unfinished game on the board waits for its pieces. Nobody has to set up a finished one."""
        _check_legal(record)
        record = record.model_copy(update={"id": game.record.id})
        self._hub.drain()  # A reading that is on its way may yet begin another game.
        self._hub.tick()
        if game.id not in self._queue.numbers:
            await self._save()
            now = await self._run(lambda connection: played.read(connection, game.id)) or game
            earlier = () if versions.covers(record, now.record) else (Version.of(now.record),)
            await self._transact(partial(played.store, game=replace(now, record=record, versions=earlier)))
        elif record.link and not record.result:
            raise Refused(_DECIDED_BY_LICHESS)
        else:
            self._hub.submit((Resume if record.result else Start)(record=record, reason="brought-back"))
            await self._save()
        self.list_changed()

    async def _transact(self, job: Callable[[sqlite3.Connection], T]) -> T:
        def write(connection: sqlite3.Connection) -> T:
            with database.transaction(connection):
                return job(connection)

        return await self._run(write)

    @asynccontextmanager
    async def _caught_up(self) -> AsyncIterator[None]:
        """Save what is due and hold further saves back, so that none lands on top of the caller's change."""
        async with self._writing:
            if self._stopping.is_set():
                raise Refused(msg("The board is shutting down. Try again when it is back."))
            if warning := await self._save():
                raise Refused(warning)
            yield

    async def _run(self, job: Callable[[sqlite3.Connection], T]) -> T:
        with explained(self._writer.data_dir):
            return await self._in_thread(lambda: self._writer.run(job))

    def _show_state(self) -> None:
        hub = self._hub
        saved = self._queue.saved(hub.view) if hub.shown is hub.view else 0  # A mode's game is not stored.
        hub.set_state(StorageState(saved, self._changes, self._writer.can_dismiss))

    def _hear(self, events: Sequence[Event]) -> None:
        view = self._hub.view
        self._queue.note(view, events)
        self._show_state()
        # Thinking time alone is no reason to write: every lifted piece would cost a sync.
        board = view.board_state
        records = map(_untimed, (view.record, *view.to_store))
        news = *records, board.paused, board.pieces, board.way_back, board.stage, self._clock_runs()
        if news != self._news:
            self._news = news
            self._wake.set()

    def _clock_runs(self) -> bool:
        clock = self._hub.view.clock
        return clock is not None and clock.running is not None

    async def _keep_saving(self) -> None:
        while True:
            if self._clock_runs():
                self._hub.drain()  # A move that is on its way must be timed before the clock moves on.
                self._hub.tick()
                self._hear(())
            self._wake.clear()
            last = self._stopping.is_set()
            async with self._writing:
                warning = await self._save()
            if last:
                return
            ticking = CLOCK_SECONDS if self._clock_runs() else None
            with suppress(TimeoutError):
                async with asyncio.timeout(RETRY_SECONDS if warning or self._writer.needs_care else ticking):
                    await self._wake.wait()

    async def _save(self) -> Message | None:
        """Write every game that has changed, and return the warning if the disk refused."""
        # A caller that is cancelled must still wait, or the ids would be lost and the games stored twice.
        write = asyncio.ensure_future(self._write())
        try:
            return await asyncio.shield(write)
        finally:
            await asyncio.wait([write])

    async def _write(self) -> Message | None:
        if self._writer.damaged:
            self._queue.write_again()
        write, damage = self._queue.begin_write(), self._writer.warning
        if write is None and not self._writer.needs_care:
            return None
        warning = None
        try:
            if write is None:
                await self._in_thread(lambda: self._writer.save(lambda connection: None))
            else:
                save = partial(played.save_all, games=write.games, on_board=write.on_board)
                self._queue.end_write(write, await self._in_thread(lambda: self._writer.save(save)))
            self._changes += self._is_news(write.games if write else ()) or damage != self._writer.warning
        except (sqlite3.Error, OSError, BoardlightError) as error:
            warning = not_saved(error)
        if warning and self._hub.warnings.get("storage") in (None, NEARLY_FULL) and write and write.games:
            self._hub.say(warning)  # A board without a screen has no other way to tell.
        self._hub.warn("storage", warning or (NEARLY_FULL if self._writer.reserve.is_spent else None))
        self._show_damage()
        return warning

    def _is_news(self, games: Sequence[Played]) -> bool:
        """Whether writing these games has changed what the list shows. Clocks are written far more often."""
        before = self._listed
        if games:
            self._listed = [(g.record.id, g.record.moves, g.record.irregular, g.record.result) for g in games]
        return self._listed != before or any(game.versions for game in games)

    async def _check(self) -> None:
        """Look for damage in the old games, which saving never reads."""
        data_dir = self._writer.data_dir
        before = database.damaged_files(data_dir)
        sound = await asyncio.to_thread(salvage.is_sound, data_dir, self._stopping.is_set)
        async with self._writing:
            if not sound and database.damaged_files(data_dir) == before:  # A save may have met it first.
                self._writer.damaged = True
                self._wake.set()

    def _show_damage(self) -> None:
        self._hub.warn("storage-damaged", self._writer.warning)
        self._show_state()

    async def _in_thread(self, call: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, call)


def _untimed(record: Record) -> Record:
    return record.model_copy(update={"spent": 0}) if record.spent else record


def _check_legal(record: Record) -> None:
    try:
        record.board()
    except ValueError:
        raise Refused(msg("That version of the game is damaged: its moves are not legal.")) from None


def create(hub: Hub, config: Config) -> Storage:
    """Raises `BoardlightError` for a second daemon on the same data, and for a newer database."""
    writer = DatabaseWriter(hub.data_dir)
    try:
        last = writer.load()
    except BoardlightError:
        writer.close()
        raise
    if last:
        # A game without a row gets a new id, or two copies of one SD card would play under the same one.
        record = last.record if last.id else last.record.model_copy(update={"id": ""})
        try:
            hub.submit(Resume(record=record, board=last.board))
        except Refused as refusal:
            log.warning("The last game stays in the list, but cannot be resumed: %s", refusal)
            last = None
    return Storage(hub, writer, last)
