"""Follows one game on the wood: which reading is shown, and how sure that is."""

from __future__ import annotations

import math
from collections.abc import Sequence

import chess
from chess import Bitboard

from firmware_host.inference import costs
from firmware_host.inference.beam import Beam
from firmware_host.inference.catch_up import catch_up
from firmware_host.inference.disorder import Disorder, assess, way_back
from firmware_host.inference.limits import Limits
from firmware_host.inference.line import Line
from firmware_host.inference.patience import ASK, HESITATING, PASSING, wait_for
from firmware_host.inference.reading import Reading, Step
from firmware_host.inference.trail import GLANCE, Trail
from firmware_host.sensing.timers import Timers

START = chess.Board().occupied
MESS = 6  # so many wrong squares, even in the best reading, are no longer play
MOST_IN_HAND = 3  # with more pieces off the board than this, no move is shown
REWIND = 40  # plies that can be taken back in any order
# Seconds of stillness.
AT_REST = 1.0
ALL_BUT_ONE = 5.0  # until a starting position that lacks one square counts: its sensor may be dead
ASSUME_END, ASSUME = 8.0, 20.0  # until an unseen move is shown that ends the game, or that an engine awaits


class Tracker:
    """Takes debounced readings. After any call, `review` brings the attributes up to date."""

    def __init__(self, line: Line, limits: Limits, trail: Trail, *, blamed: Bitboard = 0) -> None:
        self.limits = limits
        self.trail = trail
        self.shown = Reading(line, 0.0, Step.at(trail.still_since), blamed)
        self.begun = False  # whether the pieces have been set up
        self.waiting = True  # for the shown position to stand again; no moves are read meanwhile
        self.set_up_again = False  # this game is over and done with: the pieces stand ready for another
        self.holding = False  # a move is made, but not yet shown
        self.settled = line.ply
        self.disorder = Disorder()
        self.guesses: list[Reading] = []  # other readings that fit as well as the shown one
        self.unseen: list[Reading] = []  # where a piece that stays away may have landed
        self._beam = Beam(trail, limits)
        self._good = self.shown, [self.shown]  # the last position that stood, and the readings then
        self._absent: Bitboard = 0  # a piece that was never seen in its place
        self._sealed: Line | None = None
        self._unwatched = self._trusting = False

    @property
    def line(self) -> Line:
        return self.shown.line

    @property
    def finished(self) -> bool:
        return self.limits.is_closed() or self.line.outcome() is not None

    @property
    def choices(self) -> list[Reading]:
        """The lines that a player may be asked to pick from, or none if there is no doubt."""
        readings = self.unseen or ([self.shown, *self.guesses] if self.guesses else [])
        lines = {reading.line: reading for reading in reversed(readings)}
        return [*reversed(lines.values())] if self.unseen or len(lines) > 1 else []

    def choose(self, moves: Sequence[chess.Move]) -> bool:
        """Whether `moves` is one of the choices, which is then taken for the truth."""
        chosen = next((reading for reading in self.choices if reading.line.moves() == list(moves)), None)
        if chosen:
            self.decide(chosen)
        return chosen is not None

    def sense(self, t: float, occupied: Bitboard) -> None:
        trail, shown = self.trail, self.shown
        if t - trail.still_since >= GLANCE and not self.waiting:
            wrong = shown.wrong(trail)
            if not wrong & trail.occupied and wrong.bit_count() <= 1:
                self._good = shown, self._beam.readings
        changed = trail.update(t, occupied)
        self._absent &= ~changed
        if shown.blamed & changed:
            self.shown = Reading(shown.line, shown.cost, shown.step)
        if changed and not self.waiting:
            self._beam.sense(changed, shown.line)

    def reconsider(self) -> None:
        """The limits or the ignored sensors have changed."""
        if not self.waiting:
            self._beam.grow(chess.BB_ALL, self.line)

    def wait(self, line: Line | None = None, *, unwatched: bool = False) -> None:
        """Read nothing until `line`, or the shown one, stands. With `unwatched`, moves may be caught up."""
        if line is not None:
            self._show(Reading(line, 0.0, Step.at(self.trail.still_since), self.shown.blamed))
            self.settled = line.ply
            self._good = self.shown, [self.shown]
        elif not self.waiting:
            self._good = self.shown, self._beam.readings
        self.waiting, self._unwatched = True, unwatched

    def decide(self, reading: Reading) -> None:
        """Take this reading for the truth."""
        self._show(reading)
        self.settled = reading.line.ply
        self._good = reading, [reading]
        self._beam.readings = [reading]

    def promotion_ply(self) -> int | None:
        """The ply of the promotion whose piece may be named now: one just made, or with the pawn in hand."""
        if self.waiting:
            return None
        in_hand = self.line.all_options(self.shown.wrong(self.trail) & self.line.board.pawns)
        if any(option.move.promotion for option in in_hand):
            return self.line.ply
        recent = reversed(self.line.since(self.line.ply - 2))
        return next((line.ply - 1 for line in recent if line.option and line.option.move.promotion), None)

    def promote(self, ply: int, piece: chess.PieceType) -> None:
        self.limits.promotion = ply, piece
        self._beam.promote(ply, piece, self.line)
        if self._beam.find(self.line) is None:
            self._show(self._beam.best)

    def review(self, timers: Timers) -> None:
        self.holding, self.guesses, self.unseen = False, [], []
        if self._is_set_up_again(timers):
            self.set_up_again = True
            return
        if not self.waiting and self._is_a_mess():
            self._show(self._good[0])
            self.waiting = True
        self._rewind(timers)
        if self.waiting:
            self._seek()
        if self.waiting:
            self.disorder = self._way_back()
            return
        self._heed_rest(timers)
        self._pick(timers)
        self._settle(timers)
        wrong = self.shown.wrong(self.trail)
        self.begun |= not wrong
        if wrong and (wrong == self._absent or not self.begun):
            self.disorder = way_back(self.line.occupied, wrong)
        elif wrong and self.finished:
            self.disorder = Disorder()
        else:
            self.disorder = assess(self.shown, self.trail, timers, excused=self.holding)

    def _is_a_mess(self) -> bool:
        wrong = (reading.wrong(self.trail).bit_count() for reading in self._beam.readings)
        return next(wrong) >= MESS and all(count > 1 for count in wrong)

    def _still(self, timers: Timers, seconds: float) -> bool:
        return timers.reached(self.trail.still_since + seconds)

    def _off(self, occupied: Bitboard) -> Bitboard:
        return (occupied ^ self.trail.occupied) & ~(self.trail.ignored | self.shown.blamed)

    def _is_set_up_again(self, timers: Timers) -> bool:
        off = self._off(START).bit_count()
        if off > 1 or not self.begun or not self.limits.may_restart():
            return False
        if off:
            far = self.shown.wrong(self.trail).bit_count() >= MESS
            return self.waiting and far and self._still(timers, ALL_BUT_ONE)
        if self.waiting:
            return bool(self.shown.wrong(self.trail))
        best = self._beam.best  # knights that come home and a first move taken back are still this game
        return bool(best.wrong(self.trail)) or (best.line.ply == 0 and self.line.ply > 1)

    def _way_back(self) -> Disorder:
        """To the game's position, unless the pieces are being set up for another."""
        wrong, to_start = self.shown.wrong(self.trail), self._off(START)
        homeward = not self.trail.occupied & to_start and to_start.bit_count() < wrong.bit_count()
        again = self.finished or (homeward and wrong.bit_count() >= MESS)
        if again and self.begun and self.limits.may_restart():
            return way_back(START, to_start)
        return way_back(self.line.occupied, wrong)

    def _seek(self) -> None:
        """Read on once the position stands, or all of it but one square, whose sensor may be dead."""
        trail, shown = self.trail, self.shown
        wrong = shown.wrong(trail)
        unwatched, self._unwatched = self._unwatched, False
        step = Step(shown.step.before, trail.still_since, trail.still_since, chess.BB_ALL, shown.step.landed)
        alike = [
            r for r in self._good[1] if r.line.occupied == shown.line.occupied and r.line is not shown.line
        ]
        readings = [Reading(r.line, r.cost, step, shown.blamed, r.guess) for r in [shown, *alike]]
        missed = (
            catch_up(readings[0], trail, self.limits, 1 if self.begun else 2) if unwatched and wrong else []
        )
        if missed or wrong.bit_count() <= 1:
            self.waiting, self._absent = False, 0 if missed else wrong
            self.begun |= bool(missed)
            self._trusting = unwatched
            self.shown = readings[0]
            self._beam.keep([*missed, *readings], shown.line)

    def _rewind(self, timers: Timers) -> None:
        """Moves that were put back in any order."""
        if not self.begun or self.finished or not self.shown.wrong(self.trail) & self.trail.occupied:
            return
        if not self.waiting and not self._beam.best.wrong(self.trail):
            return
        if self._still(timers, PASSING):
            lines = self.line.back_to(self.line.ply - 1).since(self.line.ply - REWIND)
            earlier = (line for line in [*reversed(lines), self.line.back_to(self.line.ply - REWIND)])
            if line := next((line for line in earlier if not self._off(line.occupied)), None):
                self.wait(line)

    def _heed_rest(self, timers: Timers) -> None:
        """What a board that stays as it is says about the readings."""
        beam, trail = self._beam, self.trail
        current = beam.find(self.line)
        if current is None or current.wrong(trail) & trail.occupied:
            return
        if not current.wrong(trail):
            if beam.best.wrong(trail) & trail.occupied and self._still(timers, GLANCE):
                # The players followed the lights back, whatever that cost.
                beam.keep([current.priced(beam.best.cost), *beam.readings], self.line)
        elif current is beam.best and not self.finished and self._still(timers, ASK):
            self.unseen = beam.unseen_moves(current)
            for reading in self.unseen:
                if self._still(timers, self._assume_after(reading)):
                    alike = [
                        r.priced(current.cost + costs.MEANWHILE.brief * (r is not reading))
                        for r in self.unseen
                    ]
                    beam.keep([*alike, *beam.readings], self.line)
                    self.unseen = []
                    return

    def _assume_after(self, reading: Reading) -> float:
        """When an unseen move is shown on trust. Between two people, the reply reveals it soon enough."""
        option = reading.line.option
        if option and (self.trail.ignored | reading.blamed) >> option.move.to_square & 1:
            return ASK  # lifting the piece again could not help
        if reading.line.outcome():
            return ASSUME_END
        return ASSUME if self.limits.awaits_board(reading.line) else math.inf

    def _pick(self, timers: Timers) -> None:
        trail, best = self.trail, self._beam.best
        current = self._beam.find(self.line)
        if current:
            self.shown = current
        wrong = best.wrong(trail)
        if best.line is self.line or wrong & trail.occupied or wrong.bit_count() > MOST_IN_HAND:
            return
        fork = best.line.fork(self.line)
        if best.line.ply == fork.ply + 1 and best.step.squares & self._absent and not self._trusting:
            return  # the piece is on its way to its place
        if fork is not self.line and not self._may_correct(best, fork, timers):
            self.holding = not wrong or not self._still(timers, HESITATING)
        elif fork is best.line or self._hand_is_done(best, timers):
            self._show(best)
        else:
            self.holding = True
            if best.line.ply > fork.ply + 1:
                self._show(best.earlier())

    def _may_correct(self, best: Reading, fork: Line, timers: Timers) -> bool:
        """What is shown gives way only to a reading that explains the board, or that play goes on in."""
        if best.wrong(self.trail):
            return best.line.ply > self.line.ply + 1
        if self.finished and fork is best.line:
            return self._still(timers, AT_REST)
        return self.line.ply - fork.ply == 1 or self._still(timers, PASSING)

    def _hand_is_done(self, reading: Reading, timers: Timers) -> bool:
        wait, board = wait_for(reading, self.trail), reading.line.board
        if PASSING < wait <= HESITATING and reading.wrong(self.trail) & board.occupied_co[board.turn]:
            wait = PASSING  # the opponent has seen it end
        return not wait or timers.reached(reading.step.done + wait)

    def _show(self, reading: Reading) -> None:
        fork = reading.line.fork(self.line)
        self.settled = min(self.settled, fork.ply)
        self.begun |= reading.line.ply > fork.ply and not self.waiting
        self._absent = 0
        self.shown = reading

    def _settle(self, timers: Timers) -> None:
        shown, line, trail = self.shown, self.line, self.trail
        self.guesses = self._beam.rivals(shown)
        wrong, named = shown.wrong(trail), self.limits.promotion
        if named and line.ply <= named[0] and not wrong:
            self.limits.promotion = None
        sure = min((rival.line.fork(line).ply for rival in self.guesses), default=line.ply)
        if sure == line.ply > self.settled and (wrong or not self._stands(timers)):
            sure -= 1
        if sure > self.settled:
            for earlier in line.back_to(sure - 2).since(self.settled - 3):
                earlier.shrink()
            self.settled = sure
        if self.settled == line.ply and self._sealed is not line and self.finished:
            self._seal(timers)

    def _seal(self, timers: Timers) -> None:
        """Drop the readings in which tidying up would pass for a correction of the last move."""
        line, beam = self.line, self._beam
        if self.shown.wrong(self.trail) or self._still(timers, HESITATING):
            beam.readings = [r for r in beam.readings if r.line.occupied == line.occupied] or [self.shown]
            self._sealed = line

    def _stands(self, timers: Timers) -> bool:
        """Whether the last move is beyond doubt, though nothing has answered it."""
        line, named = self.line, self.limits.promotion
        if self.shown.step.unseen:
            return False
        if line.option and line.option.move.promotion and not (named and named[0] == line.ply - 1):
            return self.finished and self._still(timers, ASK)
        return self._still(timers, HESITATING if wait_for(self.shown, self.trail) else GLANCE)
