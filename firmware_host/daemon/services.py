"""Starts the features that run beside the game, and keeps their failures from it."""

from __future__ import annotations

import asyncio
import contextlib
import importlib
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence

from firmware_host.config import Config
from firmware_host.daemon.hub import Hub, Service
from firmware_host.words import msg

log = logging.getLogger(__name__)

FEATURES = (
    "firmware_host.opponents.service",
    "firmware_host.opponents.menu",
    "firmware_host.voice.service",
    "firmware_host.lessons.service",
    "firmware_host.lichess.service",
    "firmware_host.dgt.service",
)
STOP_SECONDS = 10.0  # for a slow card to take the last move; systemd waits 15
BROKEN = msg("A part of the board's program has stopped. You can play on; restart the board to get it back.")


def create_features(hub: Hub, config: Config, modules: Sequence[str] = FEATURES) -> list[Service]:
    """Those that are switched on and could be made."""
    created = []
    for module in modules:
        try:
            service = importlib.import_module(module).create(hub, config)
        except Exception:
            _report(hub, module)
        else:
            if service is not None:
                hub.services.append(service)
                created.append(service)
    return created


@contextlib.asynccontextmanager
async def supervising(hub: Hub) -> AsyncIterator[Callable[..., Awaitable[None]]]:
    """Gives a function that starts services. All stop at once, so none keeps the strip from going dark."""
    tasks: list[asyncio.Task[None]] = []

    async def start(*services: Service) -> None:
        tasks.extend(asyncio.create_task(_serve(hub, service)) for service in services)
        await asyncio.sleep(0)  # a task that is cancelled before it has begun never runs its `finally`

    try:
        yield start
    finally:
        for task in tasks:
            task.cancel()
        if tasks:
            await asyncio.wait(tasks, timeout=STOP_SECONDS)


async def _serve(hub: Hub, service: Service) -> None:
    try:
        await service.serve()
    except Exception:
        _report(hub, type(service).__name__)
        if service in hub.services:
            hub.services.remove(service)


def _report(hub: Hub, name: str) -> None:
    log.exception("%s failed. This is a bug: please report it.", name)
    hub.warn("service", BROKEN)
