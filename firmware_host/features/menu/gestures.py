"""The two gestures with both kings: once asks the board to speak, and twice opens the menu."""

from __future__ import annotations

import math
from dataclasses import dataclass

import chess

from firmware_host.core.mode import Effect, Input, Mode, Scene, Timeout, squares_of

# These are in seconds.
AGAIN_WITHIN = 3.0  # For the menu, both kings must be up again this soon after their return.
HOLD = 0.5  # They then stay up for this long.
BOTH_UP = 0.15  # Two kings that were off for less than this were only jolted.
LONGEST = 6.0  # Two kings that were off for longer than this were put aside.
KNOCKED = 0.3  # Two kings that stand close, and leave within this of each other, may have been knocked.
_HOMES = chess.BB_E1 | chess.BB_E8


@dataclass(frozen=True, slots=True)
class ShortcutWanted(Effect):
    """Both kings were lifted and put back."""


@dataclass(frozen=True, slots=True)
class MenuWanted(Effect):
    kings: chess.Bitboard  # The two pieces from these squares are in the player's hands.


class KingGestures(Mode):
    """No move involves both kings, so a lift counts if both go and return while nothing else changes.

    The other pieces may stand anywhere. The menu takes two lifts, because whoever tidies the pieces away
    may well take the kings first.
    """

    name = "king-gestures"
    helps = False

    def __init__(self) -> None:
        self._occupied = chess.BB_EMPTY
        self._kings = chess.BB_EMPTY  # These two stood when the lift began. It is empty outside a lift.
        self._first_up = self._both_up = self._returned = -math.inf
        self._first_back: float | None = None
        self._may_be_knocked = False  # Such a lift gets no answer, but twice is no accident.
        self._due: float | None = None  # The menu opens then, unless a sensor changes first.

    def step(self, event: Input, now: float) -> Scene:
        before, self._occupied = self._occupied, event.occupied
        if isinstance(event, Timeout):
            kings = self._kings
            self._forget()
            return Scene(effects=(MenuWanted(kings),))
        if before != event.occupied and self._completes_lift(event, before, now):
            return Scene(effects=(ShortcutWanted(),))
        return Scene(deadline=self._due)

    def _completes_lift(self, event: Input, before: chess.Bitboard, now: float) -> bool:
        self._due = None
        if not self._kings:
            self._kings, self._first_up = _kings(event, before), now
            self._both_up, self._first_back = -math.inf, None
        kings, changed = self._kings, before ^ event.occupied
        up = kings & ~event.occupied
        if changed & ~kings or (changed & up and self._first_back is not None):
            self._forget()
        elif up == kings:
            self._both_up = now
            close = chess.square_distance(*chess.scan_forward(kings)) <= 2
            self._may_be_knocked = close and now - self._first_up < KNOCKED
            if self._first_up - self._returned <= AGAIN_WITHIN:
                self._due = now + HOLD
        elif changed & event.occupied:
            self._first_back = now if self._first_back is None else self._first_back
            if not up:
                held = self._first_back - self._both_up
                self._forget()
                self._returned = now if BOTH_UP <= held <= LONGEST else -math.inf
                return self._returned == now and not self._may_be_knocked
        return False

    def _forget(self) -> None:
        self._kings, self._returned, self._due = chess.BB_EMPTY, -math.inf, None


def _kings(event: Input, occupied: chess.Bitboard) -> chess.Bitboard:
    """Where the kings stand. While the pieces are out of place, any two on e1 and e8 serve as kings."""
    scene, wood = event.owner, event.game.wood
    if event.game.tournament:
        return chess.BB_EMPTY
    if scene is None:
        kings, in_place = wood.kings, (occupied ^ wood.occupied).bit_count() <= 4
    elif scene.wanted:
        kings = squares_of({s: piece for s, piece in scene.pieces.items() if piece.piece_type == chess.KING})
        in_place = not scene.arranging
    else:
        return chess.BB_EMPTY
    if (kings & occupied).bit_count() == 2 == kings.bit_count():
        return kings
    return _HOMES if not in_place and occupied & _HOMES == _HOMES else chess.BB_EMPTY
