"""Reads a slide, a capture and a takeback from bare sensor readings."""

import chess

from firmware_host.inference import Moved, MoveReader, Undone

reader = MoveReader()
occupied = chess.Board().occupied
reader.feed(0.0, occupied)

# Seconds, and the square whose sensor changes then. Your board would call `feed` with every scan.
changes = [
    (1.0, "e2"), (1.1, "e3"), (1.2, "e3"), (1.3, "e4"),  # the pawn slides over e3
    (3.0, "d7"), (3.5, "d5"),
    (5.0, "e4"), (5.4, "d5"), (5.5, "d5"),  # it pushes its victim off d5
    (8.0, "d5"), (8.5, "e4"), (9.0, "d5"),  # both are put back
]  # fmt: skip
events = []
for seconds, square in changes:
    occupied ^= chess.BB_SQUARES[chess.parse_square(square)]
    events += reader.feed(seconds, occupied)
events += reader.advance(10.0)

for event in events:
    match event:
        case Moved(move=move):
            print(f"{event.t:.2f} s: {move}")
        case Undone():
            print(f"{event.t:.2f} s: taken back")
