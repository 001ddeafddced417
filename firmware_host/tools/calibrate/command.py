"""`boardlight calibrate` in a terminal: starts or resumes a calibration, and says what to do next."""

from __future__ import annotations

import os
import shlex
from pathlib import Path

from firmware_host.calibration.calibration import Calibration
from firmware_host.calibration.config_text import Changes
from firmware_host.calibration.leds import unknown_strip
from firmware_host.calibration.progress import Progress, ProgressFile, describe_board
from firmware_host.config import Config, load_config
from firmware_host.diagnosis.findings import fault, note
from firmware_host.drivers import DriverError, strip_kind
from firmware_host.errors import BoardlightError
from firmware_host.tools.calibrate.config_file import require_writable, update_config
from firmware_host.tools.open_board import (
    INTERRUPTED,
    Simulation,
    is_turned,
    open_runner,
    page_calibration,
    require_real_board,
)
from firmware_host.tools.terminal import Terminal


def calibrate(path: Path, only: str | None, restart: bool, sim: Simulation | None) -> int:
    """Returns the exit status."""
    config = load_config(path) if os.path.lexists(path) else Config()
    terminal, file = Terminal(), ProgressFile(path)
    parts = _parts(config, only, sim)
    if not sim:
        require_real_board(terminal, "Calibrating")
    require_writable(path)
    if not sim and path.exists() and (learnt := (files := page_calibration(path)).learnt_changes()):
        update_config(path, learnt)  # Otherwise the page's calibration would lie over this one.
        files.forget_learnt()
        config = load_config(path)
    board = describe_board(config.sensors, parts, sim and ["simulated", sim.scramble])
    progress = _resumed(None if restart else file.load(), board, terminal)

    written: list[Changes] = []

    def write(changes: Changes) -> Config:
        update_config(path, changes)
        written.append(changes)
        return load_config(path)

    calibration = Calibration(
        config, progress, lambda: file.save(progress), write, terminal.report, turned=is_turned(terminal, sim)
    )
    verdict = None
    try:
        with open_runner(config, unknown_strip(config.leds), terminal, sim) as runner:
            verdict = runner.run(calibration.run(parts))
        status = 0 if verdict else 1
    except DriverError as error:
        if not file.path.exists():
            raise
        terminal.report(fault("driver", str(error)))
        status = 1
    except KeyboardInterrupt:
        status = INTERRUPTED
    if verdict:
        file.remove()
        terminal.say("", verdict.sentences(has_lights=_has_lights(config, sim)).render())
    terminal.say("", *_closing_message(status, progress, path, sim, changed=bool(written)))
    return status


def _has_lights(config: Config, sim: Simulation | None) -> bool:
    return (config.leds.kind if sim else strip_kind(config.leds)) != "none"


def _parts(config: Config, only: str | None, sim: Simulation | None) -> list[str]:
    if config.sensors.bought:
        raise BoardlightError("A bought board needs no calibration. To test it, run: boardlight doctor")
    if _has_lights(config, sim):
        return [only] if only else ["sensors", "leds"]
    if only == "leds":
        raise BoardlightError("This board has no LEDs to calibrate. Set kind under [leds] if it should have.")
    return ["sensors"]


def _resumed(stored: Progress | None, board: str, terminal: Terminal) -> Progress:
    if stored and stored.is_for(board):
        done = f"{len(stored.answers)} squares and {len(stored.order)} lights"
        terminal.report(note("progress", f"Going on after {done}. To begin again instead, add --restart."))
        return stored
    if stored:
        terminal.report(
            note("progress", "The saved progress is for other wiring or options, so this begins again.")
        )
    return Progress(board=board)


def _closing_message(
    status: int, progress: Progress, path: Path, sim: Simulation | None, *, changed: bool
) -> list[str]:
    if status:
        unproved = f"What was learnt is in {path}, but it is not proved."
        written = unproved if progress.sensors_done or changed else "The config is as it was."
        kept = "from where you were" if progress.answers or progress.layout else "when you are ready"
        return [f"Not finished. {written}", f"Run the same command to go on {kept}."]
    done = f"Done. The config is {path}."
    if sim is None:
        return [done, "Start the board with `sudo systemctl start boardlight`, or `boardlight run`."]
    if sim.scramble is None:  # An unscrambled model follows the config, which has just changed.
        return [done]
    faults = [word for name in sim.faults for word in ("--fault", name)]
    words = ["boardlight", "sim", "--config", str(path), "--scramble", str(sim.scramble), *faults]
    return [done, f"Play on this board with: {shlex.join(words)}"]
