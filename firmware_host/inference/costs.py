"""What it costs a reading to assume each thing that is not a plain move. The cheapest reading is shown.

A cost is roughly how surprising the thing is. Only their order matters much. Where there are two figures,
the first is for an instant and the second for a long while.
"""

from __future__ import annotations

from typing import NamedTuple

MOMENT = 0.5  # seconds: halfway between an instant and a long while
REGRIP = 0.1  # seconds: about the least in which a hand lets go of a piece and takes it again


class Timed(NamedTuple):
    brief: float
    long: float

    def after(self, seconds: float) -> float:
        return self.brief + (self.long - self.brief) * (1 - MOMENT / (MOMENT + seconds))


# Paid for good.
BLINK = Timed(1.8, 3.0)  # a piece went up and came down where it was
BUSY = 1.5  # on top of that, while another piece was in hand: most people use one hand
VISIT = Timed(0.4, 1.0)  # a piece in hand touched an empty square
SLIDE = 0.1  # what is left of that once the square turns out to lie on the piece's way
DETOUR = 2.5  # what is added if it does not, or if the piece only comes back
GHOST = Timed(2.0, 6.0)  # an empty square was touched with no piece in hand
UNSEEN = 2.5  # a square of the move never changed. Above LIFTED, or every piece in hand would capture
HIDDEN = 1.6  # the same for a square whose sensor is bad, where nothing else could be expected
BLUNDER = 1.5  # at most, on top of either, for a poor move: it picks the victim when nothing else does
CONFIRMED = 2.0  # earned when the piece that moved last is lifted after a pause, and put down again
TAKEBACK = 2.0
UNDER_PROMOTION = 5.0  # below a stray and its home, so that a knight's jump corrects the queen
PLAYING_ON = 3.0  # for each square that was wrong all through a move. It wears a wrong reading down
MEANWHILE = Timed(0.1, 4.0)  # for each that went wrong during the move, as in blitz; double if occupied
OUT_OF_ORDER = Timed(2.0, 9.0)  # a move began, or ended, before the move that it answers
HASTY = 2.5  # at most, for a piece that sets off on another move as soon as it has landed
LANDED_FIRST = Timed(0.5, 4.0)  # a piece was seen on its new square before it left the old
BAD_SENSOR = 8.0  # a sensor is dead or stuck: cheaper than playing on past it for three moves
LATELY_GOOD = 2.0  # at most, on top of that, if it was seen to work a moment ago
UNWATCHED = 1.2  # for each move that is caught up, so that the shortest line wins

# Counted only while they last.
LIFTED = 1.5  # a square that should hold a piece is empty
STRAY = 6.0  # a piece stands where none should

DOUBT = 2.0  # a reading this close to the best makes the best a guess
HOPELESS = 14.0  # a reading this far behind is dropped
WIDTH = 32  # and so are all beyond this many
