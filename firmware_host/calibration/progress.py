"""Stores an unfinished calibration beside the config, so that it can be resumed."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from firmware_host.config import Sensors
from firmware_host.config.wiring import MAX_LEDS
from firmware_host.core.json_file import JsonFile
from firmware_host.core.stored import Document
from firmware_host.errors import BoardlightError

CALIBRATED_KEYS: tuple[str, ...] = ("squares", "dead", "active_low", "settle_us", "scan_hz")
CALIBRATED_KEYS += ("nulls", "operate_mt", "release_mt", "white_raises")
Mask = Annotated[int, Field(ge=0, lt=1 << 256)]
Square = Annotated[str, Field(pattern="^[a-h][1-8]$")]
Place = Annotated[str, Field(pattern="^([a-i][1-9]|-)$")]


class Progress(BaseModel):
    model_config = ConfigDict(extra="forbid")

    board: str = ""  # It is from `describe_board`, and must be the same when the calibration is resumed.
    answers: dict[Square, Mask] = {}  # This maps each square to the channels that a piece on it changed.
    settle_us: float | None = Field(default=None, gt=0, le=2000)
    sensors_done: bool = False
    layout: Literal["squares", "corners"] | None = None
    colour_order: Annotated[str, Field(pattern="^(RGB|RBG|GRB|GBR|BRG|BGR)W?$")] | None = None
    order: list[Place] = Field(default=[], max_length=MAX_LEDS)

    def is_for(self, board: str) -> bool:
        """Only the keys that were stored count, because a later release may give a driver more of them."""
        wiring, *circumstances = json.loads(board)
        try:
            stored, *then = json.loads(self.board)
            # Which library reads the pins says nothing of how they are wired.
            return then == circumstances and all(
                wiring[key] == stored[key] for key in stored.keys() - {"gpio"}
            )
        except (AttributeError, KeyError, TypeError, ValueError):
            return False


def describe_board(sensors: Sensors, *circumstances: object) -> str:
    wiring = {key: value for key, value in dataclasses.asdict(sensors).items() if key not in CALIBRATED_KEYS}
    return json.dumps([wiring, *circumstances], sort_keys=True)


class ProgressFile:
    def __init__(self, config_path: Path) -> None:
        self.path = config_path.with_name(f"{config_path.name}.calibrating")
        self._file = JsonFile(self.path, Document("calibrating", Progress, "board", indent=None))

    def load(self) -> Progress | None:
        progress = self._file.read()
        if self._file.is_newer:
            raise BoardlightError(
                f"{self.path} is from a newer Boardlight. Upgrade, or move it away and add --restart."
            )
        if self._file.damage or (self.path.exists() and not progress.board):
            raise BoardlightError(
                f"The saved progress in {self.path} is damaged or closed. Add --restart to begin again."
            )
        return progress if progress.board else None

    def save(self, progress: Progress) -> None:
        with writing(self.path):
            self._file.write(progress)

    def remove(self) -> None:
        self._file.read()
        if not self._file.is_newer:
            self._file.delete()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BoardlightError(f"Cannot write {path}: {error.strerror}.") from error
