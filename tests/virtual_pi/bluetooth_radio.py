"""A modelled Chessnut in range of the virtual Pi's Bluetooth controller."""

import struct
import uuid

from bluetooth_controller import CHARACTERISTIC, Controller

from firmware_host.drivers import chessnut_wire as wire

ADDRESS, NAME = "00:1B:10:A2:3C:4D", b"Chessnut Air"
SERVICE, CONFIGURATION = (struct.pack("<H", n) for n in (0x2800, 0x2902))
WRITE, NOTIFY = 0x0C, 0x10


def _attributes():
    """The type and the value of each, from handle 1."""
    table = []
    for service, characteristics in {
        wire.POSITION_SERVICE: {wire.POSITION_CHARACTERISTIC: NOTIFY},
        wire.COMMAND_SERVICE: {wire.COMMAND_CHARACTERISTIC: WRITE, wire.ANSWER_CHARACTERISTIC: NOTIFY},
    }.items():
        table.append((SERVICE, uuid.UUID(service).bytes[::-1]))
        for name, properties in characteristics.items():
            kind = uuid.UUID(name).bytes[::-1]
            table += [(CHARACTERISTIC, struct.pack("<BH", properties, len(table) + 2) + kind), (kind, b"")]
            table += [(CONFIGURATION, b"")] * (properties == NOTIFY)
    return dict(enumerate(table, 1))


ATTRIBUTES = _attributes()
POSITIONS, COMMANDS, ANSWERS = (handle for handle, (kind, _) in ATTRIBUTES.items() if len(kind) == 16)
SERVICE_ENDS = {1: POSITIONS + 1, POSITIONS + 2: len(ATTRIBUTES)}


class Radio(Controller):
    def __init__(self, board, send):
        super().__init__(ADDRESS, send)
        self._board = board
        self._scanning = self._connecting = False
        self._mtu, self._subscribed = 23, set()

    def _act(self):
        if self.connected:
            while report := self._board.read():
                if (handle := POSITIONS if report[0] == wire.POSITION else ANSWERS) in self._subscribed:
                    self._att(struct.pack("<BH", 0x1B, handle) + report[: self._mtu - 3])
        elif self._connecting:
            self._connecting, self._mtu, self._subscribed = False, 23, set()
            self._board.chessnut_on_bluetooth(ADDRESS)
            self._connect(pi_is_peripheral=False)
        elif self._scanning:
            for kind, data in ((0, b"\x02\x01\x06"), (4, bytes((len(NAME) + 1, 9)) + NAME)):
                self._event(0x3E, bytes((2, 1, kind, 0)) + self._address + bytes((len(data), *data, 0xC4)))

    def _command(self, opcode, parameters):
        super()._command(opcode, parameters)
        match opcode:
            case 0x200C:
                self._scanning = bool(parameters[0])
            case 0x200D:
                self._connecting = True
            case 0x200E:
                self._connecting = False
                self._event(0x3E, struct.pack("<BBHBB6s7x", 1, 0x02, 0, 0, 0, self._address))

    def _hear(self, pdu):
        """Each search is answered with its first match, and the client asks again for the next."""
        opcode, first, last = struct.unpack("<BHH", pdu[:5].ljust(5, b"\0"))
        if opcode == 0x02:
            self._mtu = min(first, 247)
            self._att(struct.pack("<BH", 0x03, 247))
        elif opcode in (0x12, 0x52):
            if first == COMMANDS:
                self._board.write(pdu[3:])
            elif pdu[3]:
                self._subscribed.add(first - 1)
            if opcode == 0x12:
                self._att(b"\x13")
        elif opcode in (0x04, 0x08, 0x10):
            self._att(_search(opcode, first, last, pdu[5:]))
        elif opcode % 2 == 0 and opcode < 0x40:
            self._att(struct.pack("<BBHB", 0x01, opcode, 0, 0x06))  # not supported


def _search(opcode, first, last, wanted):
    for handle, (kind, value) in ATTRIBUTES.items():
        if first <= handle <= last and opcode == 0x04:
            return struct.pack("<BBH", 0x05, 1 if len(kind) == 2 else 2, handle) + kind
        if first <= handle <= last and kind == wanted:
            end = struct.pack("<H", SERVICE_ENDS[handle]) if opcode == 0x10 else b""
            return struct.pack("<BBH", opcode + 1, 2 + len(end + value), handle) + end + value
    return struct.pack("<BBHB", 0x01, opcode, first, 0x0A)  # not found
