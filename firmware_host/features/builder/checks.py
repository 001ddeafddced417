"""`doctor`, `calibrate` and the test of the lights, in the order in which the page runs their parts."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from firmware_host.calibration.calibration import Calibration
from firmware_host.calibration.config_text import Changes
from firmware_host.calibration.leds import unknown_strip
from firmware_host.calibration.progress import Progress, describe_board
from firmware_host.calibration.turning import as_played
from firmware_host.config import Config
from firmware_host.diagnosis.dialogue import Screen, said
from firmware_host.diagnosis.findings import Finding, fault, note
from firmware_host.diagnosis.led_check import check_lights, show_lights
from firmware_host.diagnosis.measurements import Measurements
from firmware_host.diagnosis.sensor_check import check_sensors
from firmware_host.drivers import DriverError
from firmware_host.errors import BoardlightError
from firmware_host.features.builder.hardware import Hardware
from firmware_host.features.builder.runner import PageRunner
from firmware_host.words import Message, joined, msg, msg_n

WAITING = Screen(said(msg("Build and repair")), said(msg("Checking. Touch nothing.")))


@dataclass
class Check:
    """One run. Each of its public methods returns the sentence that sums it up."""

    runner: PageRunner
    hardware: Hardware
    parts: Collection[str]
    restart: bool = False
    turned: bool = False
    proved: set[str] = field(default_factory=set)  # These parts were seen to be in their right places.
    findings: list[Finding] = field(default_factory=list)
    measured: Measurements | None = None

    async def doctor(self) -> Message:
        hardware, report = self.hardware, self.findings.append
        config, computer, scan_hz = self._config, hardware.computer, hardware.scan_hz
        self.findings += [note("wiring-warning", warning) for warning in config.warnings()]
        if computer:
            await self._in_thread(lambda: computer.before(config, scan_hz))
        if "sensors" in self.parts:
            with self._reporting_driver():
                await self.runner.run(check_sensors(config.sensors, report, self._keep), config.leds)
        if "leds" in self.parts and hardware.has_lights:
            with self._reporting_driver():
                self.findings += await self.runner.run(check_lights(config.leds), config.leds)
        if computer:
            await self._in_thread(lambda: computer.after(config))
        if faults := sum(finding.level == "FAULT" for finding in self.findings):
            return msg_n("The check found {n} fault.", "The check found {n} faults.", faults)
        self.proved = {finding.kind for finding in self.findings if finding.level == "ok"}
        return msg("The check found no fault.")

    async def calibrate(self) -> Message:
        hardware = self.hardware
        config, file = hardware.config, hardware.files.progress
        parts = [part for part in self.parts if part == "sensors" or hardware.has_lights]
        progress = Progress(board=describe_board(config.sensors, parts))
        stored = None if self.restart else _stored(file.load)
        progress = stored if stored and stored.is_for(progress.board) else progress
        calibration = Calibration(
            config,
            progress,
            lambda: file.save(progress),
            self._write,
            self.findings.append,
            turned=self.turned,
        )
        with self._reporting_driver():
            if verdict := await self.runner.run(calibration.run(parts), unknown_strip(config.leds)):
                file.remove()
                self.proved = {"sensors", "leds"} if verdict.lights else {"sensors"}
                summary = verdict.sentences(has_lights=hardware.has_lights)
                return summary if verdict.faults else joined(summary, msg("Set the pieces up and play."))
        return msg("The calibration is not finished. Mend the fault, then calibrate again.")

    async def lights(self) -> Message | None:
        leds = self._config.leds
        with self._reporting_driver():
            await self.runner.run(show_lights(leds), leds)
        return msg("The lights do not work.") if self.findings else None

    @property
    def _config(self) -> Config:
        return as_played(self.hardware.config, turned=self.turned)

    def _write(self, changes: Changes) -> Config:
        self.hardware.config = self.hardware.files.write(changes)
        return self.hardware.config

    def _keep(self, measured: Measurements) -> None:
        self.measured = measured

    async def _in_thread(self, check: Callable[[], Iterable[Finding]]) -> None:
        self.runner.show(WAITING)
        self.findings += await asyncio.to_thread(lambda: list(check()))

    @contextmanager
    def _reporting_driver(self) -> Iterator[None]:
        try:
            yield
        except BoardlightError as error:
            self.findings.append(fault("driver" if isinstance(error, DriverError) else "config", str(error)))


def _stored(load: Callable[[], Progress | None]) -> Progress | None:
    try:
        return load()
    except BoardlightError:  # Damaged progress only means that the walk begins again.
        return None
