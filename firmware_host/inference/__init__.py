"""Reads chess moves from occupancy sensors. Needs only `chess`; docs/api.md describes the names below."""

from firmware_host.inference.events import Event, Illegal, Moved, NewGame, Settled, Undone
from firmware_host.inference.reader import MoveReader

__all__ = ["Event", "Illegal", "MoveReader", "Moved", "NewGame", "Settled", "Undone"]
