"""The state as JSON, in one language."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import chess

from firmware_host.daemon.settings import Settings
from firmware_host.game.record import side_name
from firmware_host.game.view import ClockFace, View
from firmware_host.words import Message


def describe(
    view: View,
    now: float,
    settings: Settings,
    warnings: Mapping[str, Message],
    reports: Mapping[str, Any],
    language: str,
) -> dict[str, Any]:
    record = view.record
    words = {
        "status": view.status,
        "problem": view.problem,
        "faults": {chess.square_name(square): fault for square, fault in view.faults.items()},
        "warnings": warnings,
        **reports,
    }
    return {
        "game": view.game,
        "phase": view.phase,
        "fen": view.position.fen(),
        "start_fen": record.fen,
        "wood_fen": view.wood.fen(),
        "chess960": record.chess960,
        "moves": list(record.moves),
        "sans": list(view.sans),
        "played": view.played,
        "settled": view.settled,
        "white": record.white.model_dump(),
        "black": record.black.model_dump(),
        "result": record.result.score if record.result else None,
        "reason": record.result.reason if record.result else None,
        "occupied": f"{view.occupied:016x}",
        "lights": {chess.square_name(square): role.value for square, role in view.lights.items()},
        "clock": _clock(view.clock, now) if view.clock else None,
        "choices": [{"san": choice.san, "moves": list(choice.moves)} for choice in view.choices],
        "promotion": view.promotion,
        "claim": view.claim,
        "may_help": view.may_help,
        "settings": settings.model_dump(),
        "language": language,
        **_translated(words, language),
    }


def _clock(face: ClockFace, now: float) -> dict[str, Any]:
    return {
        "white": round(face.left(chess.WHITE, now), 2),
        "black": round(face.left(chess.BLACK, now), 2),
        "running": None if face.running is None else side_name(face.running),
        "delay": round(max(0.0, face.delay - (now - face.at)), 2),
        "paused": face.paused,
    }


def _translated(value: Any, language: str) -> Any:
    if isinstance(value, Message):
        return value.render(language)
    if isinstance(value, Mapping):
        return {key: _translated(item, language) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_translated(item, language) for item in value]
    return value
