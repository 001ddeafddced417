"""Runs inside the virtual Pi, as root: a modelled phone app plays on the installed service through BlueZ."""

import queue
import struct
import time
import uuid
from pathlib import Path

import chess
from bluetooth_controller import CHARACTERISTIC, Controller
from chessnut import PATIENCE, attached, http, until

from firmware_host.drivers import chessnut_wire as wire

PIECES = Path("/sys/module/circuit/parameters/pieces")
position = chess.Board()


class Phone(Controller):
    """It connects to whatever is advertised, and keeps the last position that it was sent."""

    def __init__(self, send):
        super().__init__("00:1B:10:77:01:02", send)
        self.advertised, self.advertising, self.sees, self.handles = {}, False, None, {}
        self._answers = queue.SimpleQueue()

    def ask(self, pdu):
        self._att(pdu)
        return self._answers.get(timeout=PATIENCE)

    def write(self, handle, value):
        if (answer := self.ask(struct.pack("<BH", 0x12, handle) + value)) != b"\x13":
            raise SystemExit(f"A write was answered with {answer.hex()}.")

    def subscribe(self):
        """Finds the characteristics, as an app does after it has connected, and asks for positions."""
        self.ask(struct.pack("<BH", 0x02, 185))
        first = 1
        while (found := self.ask(struct.pack("<BHH", 0x08, first, 0xFFFF) + CHARACTERISTIC))[0] == 0x09:
            for start in range(2, len(found), found[1]):
                _, _, first = struct.unpack_from("<HBH", found, start)
                if len(kind := found[start + 5 : start + found[1]]) == 16:
                    self.handles[str(uuid.UUID(bytes=kind[::-1]))] = first
        self.write(self.handles[wire.POSITION_CHARACTERISTIC] + 1, b"\x01\x00")
        self.command(wire.REPORT_POSITIONS)

    def command(self, message):
        self.write(self.handles[wire.COMMAND_CHARACTERISTIC], message)

    def _act(self):
        if self.advertising and not self.connected:
            self.advertising = False  # A controller stops advertising when it is connected.
            self._connect(pi_is_peripheral=True)

    def _command(self, opcode, parameters):
        super()._command(opcode, parameters)
        if opcode in (0x2008, 0x2009):  # These set the advertisement and the answer to a scan.
            self.advertised[opcode] = parameters[1 : 1 + parameters[0]]
        elif opcode == 0x200A:
            self.advertising = bool(parameters[0])

    def _hear(self, pdu):
        if pdu[0] == 0x1B:
            self.sees = wire.decode_position(wire.from_report(pdu[3:])) or self.sees
        elif pdu[0] == 0x02:
            self._att(struct.pack("<BH", 0x03, 185))
        elif pdu[0] == 0x1D:
            self._att(b"\x1e")  # It confirms an indication.
        elif pdu[0] % 2:
            self._answers.put(pdu)
        elif pdu[0] < 0x40:  # BlueZ looks for the phone's own services, and it has none.
            self._att(struct.pack("<BBHB", 0x01, pdu[0], 0, 0x0A))


def move(uci):
    step = position.parse_uci(uci)
    lifted = position.occupied & ~(1 << step.from_square)
    position.push(step)
    for occupied in (lifted, lifted & ~(1 << step.to_square), position.occupied):
        PIECES.write_text(str(occupied))
        time.sleep(0.3)
    until(f"{uci} is read", lambda state: state["moves"] == list(map(str, position.move_stack)))


def sees_the_position(phone):
    letters = "".join(str(position.piece_at(square) or ".") for square in chess.SQUARES)
    until("the app has the position", lambda _: phone.sees == letters)


def joins(phone):
    until("the phone finds the board", lambda _: phone.connected)
    phone.subscribe()
    until("the app is connected", lambda state: state["apps"] == "connected")
    sees_the_position(phone)


def switches_on(_):
    """BlueZ takes a moment to power a new radio."""
    try:
        return http("PUT", "/api/apps", {"on": True})
    except OSError:
        return False


def main():
    with attached(Phone) as phone:
        until("play through an app is switched on", switches_on)
        joins(phone)
        if b"Chessnut Air" not in b"".join(phone.advertised.values()):
            raise SystemExit(f"The name is not advertised: {phone.advertised}")
        move("e2e4")
        sees_the_position(phone)
        phone.command(wire.encode_leds(chess.BB_D7 | chess.BB_D5))
        lit = {"d7": "from", "d5": "to"}.items()
        until("the app's move is lit", lambda state: lit <= state["lights"].items())
        move("d7d5")
        sees_the_position(phone)
        phone.in_range = False
        until("the board waits for the app", lambda state: state["apps"] == "waiting")
        move("e4d5")
        phone.in_range = True
        joins(phone)
        http("PUT", "/api/apps", {"on": False})
        until("the app is let go", lambda _: not phone.connected and not phone.advertising)


if __name__ == "__main__":
    main()
