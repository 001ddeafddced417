"""A Bluetooth 4.0 LE controller on a serial line. A subclass is the one device in its range.

The virtual Pi's kernel has no `hci_vhci`, but `btattach` takes any line that speaks H4. This does no I/O.
The numbers are from the Core Specification: volume 4, part E for HCI, and volume 3, part F for ATT.
"""

import struct

COMMAND, ACL, EVENT = 1, 2, 4
HANDLE, ATT_CHANNEL = 1, 4
CHARACTERISTIC = struct.pack("<H", 0x2803)
FACTS = {  # Any other command succeeds, and returns zeros.
    0x1001: struct.pack("<BHBHH", 6, 0, 6, 0xFFFF, 0),  # the version
    0x1002: bytes(64),  # the optional commands
    0x1003: bytes((0, 0, 0, 0, 0x60, 0, 0, 0)),  # LE only
    0x1009: bytes((1, 0, 0, 0x10, 0x1B, 0)),  # the address
    0x2002: struct.pack("<HB", 251, 8),  # the buffers
    0x2003: bytes(8),  # the LE features
    0x2007: bytes(1),  # the power
    0x200F: bytes(1),  # the size of the accept list
    0x2018: bytes(8),  # a random number
    0x201C: bytes((0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 3, 0, 0)),  # the states
}


class Controller:
    def __init__(self, address, send):
        self.in_range, self.connected = True, False
        self._send, self._heard = send, b""
        self._address = bytes.fromhex(address.replace(":", ""))[::-1]

    def receive(self, data):
        self._heard += data
        while len(data := self._heard) >= (header := 4 if data[:1] == bytes((COMMAND,)) else 5):
            if len(data) < (end := header + int.from_bytes(data[3:header], "little")):
                return
            self._heard = data[end:]
            if data[0] == COMMAND:
                self._command(int.from_bytes(data[1:3], "little"), data[header:end])
            else:
                self._event(0x13, struct.pack("<BHH", 1, HANDLE, 1))
                if self.connected and data[7] == ATT_CHANNEL:
                    self._hear(data[9:end])

    def tick(self):
        """Call it about ten times a second."""
        if self.in_range:
            self._act()
        elif self.connected:
            self._disconnect(reason=0x08)

    def _act(self):
        """The device does what is due."""
        raise NotImplementedError

    def _hear(self, pdu):
        """The device is sent this ATT message."""
        raise NotImplementedError

    def _command(self, opcode, parameters):
        if opcode in (0x0406, 0x041D, 0x200D, 0x2013, 0x2016):  # These are answered by a later event.
            self._event(0x0F, struct.pack("<BBH", 0, 1, opcode))
        else:
            self._event(0x0E, struct.pack("<BHB", 1, opcode, 0) + FACTS.get(opcode, b""))
        match opcode:
            case 0x0406:
                self._disconnect(reason=0x16)
            case 0x041D:
                self._event(0x0C, struct.pack("<BHBHH", 0, HANDLE, 6, 0xFFFF, 0))
            case 0x2016:
                self._event(0x3E, struct.pack("<BBH8x", 4, 0, HANDLE))

    def _connect(self, *, pi_is_peripheral):
        self.connected = True
        link = HANDLE, pi_is_peripheral, 0, self._address
        self._event(0x3E, struct.pack("<BBHBB6sHHHB", 1, 0, *link, 24, 0, 400, 0))

    def _disconnect(self, reason):
        self.connected = False
        self._event(0x05, struct.pack("<BHB", 0, HANDLE, reason))

    def _att(self, pdu):
        self._send(struct.pack("<BHHHH", ACL, HANDLE | 0x2000, len(pdu) + 4, len(pdu), ATT_CHANNEL) + pdu)

    def _event(self, code, parameters):
        self._send(bytes((EVENT, code, len(parameters))) + parameters)
