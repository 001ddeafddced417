"""One run of `boardlight doctor`."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from firmware_host.config import Config, SerialSensors, load_config
from firmware_host.doctor.examination import examine_sensors, glance, scan_rate
from firmware_host.doctor.findings import Finding, fault, note
from firmware_host.doctor.grid import SensorGrid
from firmware_host.doctor.host import SERVICE_RUNS, STOP_SERVICE, Host
from firmware_host.doctor.patterns import check_lights
from firmware_host.doctor.setting_up import INTERRUPTED, Simulation, workbench
from firmware_host.doctor.survey import Survey
from firmware_host.doctor.system import check_power, check_system
from firmware_host.doctor.terminal import Terminal
from firmware_host.doctor.workbench import Workbench
from firmware_host.drivers import DriverError, strip_kind
from firmware_host.errors import BoardlightError

NO_HANDS = note(
    "hands",
    "There is no terminal, so the checks that need your hands and eyes were left out.",
    "Run this in a terminal. Over SSH, use `ssh -t`.",
)


class Visit:
    """Prints each finding as it is made, and keeps it for the report."""

    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self.findings: list[Finding] = []
        self.config: Config | None = None
        self.survey: Survey | None = None

    def tell(self, *findings: Finding) -> None:
        for finding in findings:
            self.findings.append(finding)
            self._terminal.tell(finding)

    def run(self, config_path: Path | None, parts: Iterable[str], sim: Simulation | None) -> int:
        """Returns the exit status."""
        try:
            config = self.config = load_config(config_path)
        except BoardlightError as error:
            self.tell(fault("config", str(error)))
            return 1
        try:
            with workbench(config, config.leds, self._terminal, sim) as bench:
                if sim:
                    self.board(config, bench, parts, hands=True, lights=config.leds.kind != "none")
                else:
                    self.real_board(Host(), config, bench, parts)
        except KeyboardInterrupt:
            self.tell(note("stopped", "Stopped before the end. Nothing was changed."))
            return INTERRUPTED
        faults = sum(finding.level == "FAULT" for finding in self.findings)
        self._terminal.say(
            "", {0: "No fault found.", 1: "1 fault found."}.get(faults, f"{faults} faults found.")
        )
        return 1 if faults else 0

    def real_board(self, host: Host, config: Config, bench: Workbench, parts: Iterable[str]) -> None:
        strip = strip_kind(config.leds)
        self.tell(*check_system(host, config, strip))
        if host.service_is_running():
            self.tell(fault("service", f"{SERVICE_RUNS} The board was not examined.", STOP_SERVICE))
        elif not any(finding.kind == "no-gpio" for finding in self.findings):
            self.board(config, bench, parts, hands=self._terminal.interactive, lights=strip != "none")
        self.tell(*check_power(host))

    def board(
        self, config: Config, bench: Workbench, parts: Iterable[str], *, hands: bool, lights: bool
    ) -> None:
        """`parts` has "sensors", "leds" or both."""
        if "sensors" in parts:
            with self._opening(bench, "sensors"):
                self._sensors(config, bench, hands)
        if "leds" in parts and not lights:
            self.tell(note("leds", "This board has no LEDs to check."))
        elif "leds" in parts and hands:
            with self._opening(bench, "leds"):
                self.tell(*bench.run(check_lights(config.leds)))
        if not hands:
            self.tell(NO_HANDS)

    def _sensors(self, config: Config, bench: Workbench, hands: bool) -> None:
        sensors, grid = config.sensors, SensorGrid(config.sensors)
        if not isinstance(sensors, SerialSensors):  # its firmware does the scanning
            self.tell(scan_rate(sensors, bench.scan_seconds(sensors)))
        if hands:
            bench.run(examine_sensors(sensors, self.tell, self._keep), grid)
        else:
            self.tell(*bench.run(glance(sensors)))
            self._terminal.say("", *(f"       {line}" for line in grid.lines(bench.scan(sensors))), "")

    def _keep(self, survey: Survey) -> None:
        self.survey = survey

    @contextlib.contextmanager
    def _opening(self, bench: Workbench, part: str) -> Iterator[None]:
        """A driver's error names its own cause and fix, and the other part can still be checked."""
        try:
            yield
        except DriverError as error:
            self.tell(fault(f"{part}-driver", str(error)))
        finally:
            bench.close()
