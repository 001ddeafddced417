"""The daemon as a process: its log, its signals and what it tells systemd."""

from __future__ import annotations

import asyncio
import contextlib
import gc
import logging
import signal
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path

from firmware_host.app.board import Board
from firmware_host.app.notify import Notifier
from firmware_host.app.runtime import Running, running
from firmware_host.calibration.config_files import ConfigFiles
from firmware_host.features.builder.hardware import Computer

SWITCH_SECONDS = 0.0005  # The LED thread waits at most this for the GIL. Python's default is 5 ms.


def run_until_stopped(
    board: Board,
    data_dir: Path,
    on_ready: Callable[[Running], Awaitable[None]],
    files: ConfigFiles | None = None,
    computer: Computer | None = None,
) -> None:
    """Returns after SIGTERM, Ctrl-C or the loss of the terminal, with the strip dark and the game stored."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("firmware_host").setLevel(logging.INFO)
    sys.setswitchinterval(SWITCH_SECONDS)
    with contextlib.suppress(asyncio.CancelledError):
        asyncio.run(_run(lambda notifier: running(board, data_dir, notifier, files, computer), on_ready))


async def _run(
    start: Callable[[Notifier], contextlib.AbstractAsyncContextManager[Running]],
    on_ready: Callable[[Running], Awaitable[None]],
) -> None:
    notifier = Notifier.from_environment()
    _cancel_on_signals(notifier)
    gc.disable()  # The start makes modules and little garbage, so collecting then would only delay it.
    async with start(notifier) as daemon:
        gc.freeze()  # Otherwise a full collection walks every module and blocks for tens of ms.
        gc.enable()
        notifier.ready()
        await on_ready(daemon)
        await asyncio.Future()


def _cancel_on_signals(notifier: Notifier) -> None:
    task = asyncio.current_task()
    assert task is not None

    def stop() -> None:
        if not task.cancelling():  # A second Ctrl-C must not leave the strip lit.
            notifier.stopping()
            task.cancel()

    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup ignores it.
            asyncio.get_running_loop().add_signal_handler(number, stop)
