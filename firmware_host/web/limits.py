"""What the server accepts. docs/page.md states the same figures."""

BODY_BYTES = 64 * 1024
MESSAGE_BYTES = 1024  # from a WebSocket, which has nothing to say but pings
STALL_SECONDS = 20.0  # for a body to go on arriving, a page to go on reading, a connection to stay idle

PAGES = 64  # WebSockets
PAGES_WATCHING = 56  # past this, only a device that controls the board is let in
PAGES_EACH = 24  # from one device that only watches
CONNECTIONS = 128  # from other devices together; the board's own computer has as many again
CONNECTIONS_EACH = 40

DEVICES = 20  # paired
PAIRING_SECONDS = 60.0
PAIRING_TRIES = 5  # from one device in PAIRING_WINDOW
PAIRING_TRIES_ALL = 15
PAIRING_WINDOW = 600.0
