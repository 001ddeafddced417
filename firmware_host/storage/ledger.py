"""Which games have yet to reach the disk, and which of their moves are there already. It does no I/O."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from firmware_host.game.events import Event, NewGame
from firmware_host.game.record import Record
from firmware_host.game.view import View
from firmware_host.storage.played import Played


@dataclass(slots=True)
class _Entry:
    number: int  # the view's count of games
    game: Played
    safe: tuple[str, ...] = ()  # the moves that are on disk, however a write that is under way ends
    written: Record | None = None  # None while that is not certain
    listed: object = ((), None)  # the moves and result that the list has

    @property
    def is_due(self) -> bool:
        return self.game.record != self.written and not self.game.record.has("script")

    def note(self, record: Record) -> None:
        started = self.game.started or (datetime.now() if record.moves else None)
        self.game = Played(record, started, self.game.id)


class Ledger:
    def __init__(self, view: View, resumed: Played | None) -> None:
        self._current = _Entry(
            view.game, resumed or Played(view.record), resumed.record.moves if resumed else ()
        )
        self._earlier: list[_Entry] = []
        self._writing: list[_Entry] = []

    def note(self, view: View, events: Sequence[Event]) -> None:
        for event in events:
            if isinstance(event, NewGame):
                self._current.note(_without_idle_opening(event.previous))
                self._earlier.append(self._current)
                self._current = _Entry(view.game, Played(Record()))
        if self._current.number == view.game:  # else a listener has begun a game, and that news comes next
            self._current.note(view.record)

    def saved(self, view: View) -> int:
        """How many of the view's moves a pulled plug would leave."""
        return len(_common(self._current.safe, view.record.moves)) if self._current.number == view.game else 0

    def begin_write(self) -> list[Played]:
        """The games to write, oldest first. They stay due until `end_write`."""
        self._earlier = [e for e in self._earlier if e.is_due and (e.game.record.moves or e.game.id)]
        self._writing = [entry for entry in (*self._earlier, self._current) if entry.is_due]
        for entry in self._writing:
            entry.safe, entry.written = _common(entry.safe, entry.game.record.moves), None
        return [entry.game for entry in self._writing]

    def end_write(self, games: Sequence[Played]) -> bool:
        """Takes those games as they were stored, and tells whether the list of games has changed."""
        changed = False
        for entry, game in zip(self._writing, games, strict=True):
            listed = game.record.moves, game.record.result
            changed |= listed != entry.listed
            entry.safe, entry.written, entry.listed = game.record.moves, game.record, listed
            entry.game = Played(entry.game.record, game.started or entry.game.started, game.id)
        return changed

    def distrust(self) -> None:
        """The file is about to be replaced, so the game on the board must be written again."""
        self._current.written = None


def _without_idle_opening(record: Record) -> Record:
    """The computer opens as soon as the pieces are set. If nobody answered, no game was played."""
    opener = record.black if " b " in record.fen else record.white
    idle = len(record.moves) == 1 and opener.kind == "engine" and record.result is None
    return record.model_copy(update={"moves": (), "clocks": ()}) if idle else record


def _common(one: tuple[str, ...], other: tuple[str, ...]) -> tuple[str, ...]:
    """The moves with which both lines begin."""
    if one == other[: len(one)]:
        return one
    return one[: next((ply for ply, move in enumerate(other) if move != one[ply]), len(other))]
