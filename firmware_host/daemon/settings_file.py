"""Keeps the settings in `settings.json`. A file that cannot be read whole is never written over."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import json
import logging
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from firmware_host.daemon.hub import Hub
from firmware_host.daemon.settings import Settings
from firmware_host.files import write_atomically
from firmware_host.words import Message, msg

log = logging.getLogger(__name__)

VERSION = 1
MAX_BYTES = 64 * 1024
RETRY_SECONDS = 5.0

NEWER = msg("The settings were saved by a newer Boardlight. Changes will not be kept until you upgrade.")
DAMAGED = msg("Some settings could not be read and are back to normal. Please check them.")
UNSAVED = msg("The settings cannot be saved now. The disk may be full or read-only.")


class SettingsFile:
    """Gives the hub the stored settings when it is made, and writes nothing before a setting changes."""

    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._path = hub.data_dir / "settings.json"
        self._flaw: Message | None = None
        self._stored = self._read()
        hub.configure(self._stored)
        hub.warn("settings", self._flaw)

    async def serve(self) -> None:
        hub = self._hub
        if self._flaw is NEWER:
            return
        saving: asyncio.Task[bool] | None = None
        try:
            async for _ in hub.watch():
                while hub.settings != self._stored:
                    saving = asyncio.create_task(asyncio.to_thread(self._save, hub.settings))
                    saved = await asyncio.shield(saving)
                    hub.warn("settings", None if saved else UNSAVED)
                    if not saved:
                        await asyncio.sleep(RETRY_SECONDS)
        finally:
            if saving:  # an older write must not land after the last one
                await saving
            if hub.settings != self._stored:
                await asyncio.to_thread(self._save, hub.settings)

    def _read(self) -> Settings:
        try:
            document = _document(self._path)
        except (FileNotFoundError, NotADirectoryError):
            return Settings()
        except (OSError, ValueError, RecursionError) as error:
            self._damaged(str(error))
            return Settings()
        version = document.pop("version", VERSION)
        settings, refused = _salvaged(document)
        if isinstance(version, int | float) and version > VERSION:
            self._flaw = NEWER
            return Settings()
        if version != VERSION:
            refused.append(f"version: {version!r} is not {VERSION}")
        if refused:
            self._damaged("; ".join(refused))
        return settings

    def _damaged(self, cause: str) -> None:
        self._flaw = DAMAGED
        log.warning(
            "%s: %.500s. Mend it, or change a setting on the page to set it aside.", self._path, cause
        )

    def _save(self, settings: Settings) -> bool:
        try:
            if self._flaw is DAMAGED:
                self._set_aside()
            text = json.dumps({"version": VERSION, **settings.model_dump()}, indent=2)
            write_atomically(self._path, text + "\n")
        except OSError:
            return False
        self._stored = settings
        return True

    def _set_aside(self) -> None:
        names = (self._path.with_name(f"settings.damaged-{number}.json") for number in itertools.count(1))
        with contextlib.suppress(FileNotFoundError):
            self._path.rename(next(name for name in names if not name.exists()))
        self._flaw = None


def _document(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"it is over {MAX_BYTES // 1024} KB")
    document = json.loads(data)  # from bytes, it takes a BOM and UTF-16
    if not isinstance(document, dict):
        raise ValueError("it is not a JSON object")
    return document


def _salvaged(document: dict[str, Any]) -> tuple[Settings, list[str]]:
    """The settings that are right, and what is wrong with each of the others."""
    right, wrong = {}, []
    for key, value in document.items():
        try:
            Settings.model_validate({key: value})
        except ValidationError as error:
            wrong.append(f"{key!a}: {error.errors()[0]['msg']}")
        else:
            right[key] = value
    return Settings.model_validate(right), wrong
