"""Chooses the sensor driver that a config names."""

from __future__ import annotations

from firmware_host.config import MatrixSensors, Mcp23017Sensors, MuxSensors, Sensors, SerialSensors
from firmware_host.drivers.liboard import LiBoard
from firmware_host.drivers.matrix import Matrix
from firmware_host.drivers.mcp23017 import Expanders
from firmware_host.drivers.mux import Multiplexers
from firmware_host.drivers.ports import Ports
from firmware_host.drivers.protocols import SensorDriver


def open_sensors(config: Sensors, ports: Ports | None = None) -> SensorDriver:
    """Open this machine's hardware, or with `ports` a modelled circuit. Raises `DriverError`."""
    ports = ports or Ports()
    if isinstance(config, MuxSensors):
        return Multiplexers(config, ports)
    if isinstance(config, MatrixSensors):
        return Matrix(config, ports)
    if isinstance(config, Mcp23017Sensors):
        return Expanders(config, ports)
    assert isinstance(config, SerialSensors)
    return LiBoard(config, ports)
