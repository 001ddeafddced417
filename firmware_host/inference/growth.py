"""What readings become when sensors change: each may call it noise, complete a move, or take one back."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import chess
from chess import Bitboard

from firmware_host.inference import costs
from firmware_host.inference.evidence import bad_sensor, stale, weigh
from firmware_host.inference.limits import Limits
from firmware_host.inference.line import Option
from firmware_host.inference.reading import Reading, Step
from firmware_host.inference.trail import Trail
from firmware_host.inference.worth import poorness

CHAIN = 3  # moves that one change can complete: replies may have been waiting for it
GUESS_PLIES = 2  # after so many more moves, nobody is asked about the order of those that were caught up


def _way_to_victim(option: Option) -> Bitboard:
    """A piece that slides to an unseen capture is last felt on one of these squares."""
    return option.refilled and chess.between(option.move.from_square, option.move.to_square)


class Growth:
    """Collects the readings after one change, each with its rank."""

    def __init__(self, readings: list[Reading], trail: Trail, limits: Limits) -> None:
        self._trail = trail
        self._limits = limits
        self.ranked = [(reading.rank(trail), reading) for reading in readings]
        self._best = min(rank for rank, _ in self.ranked)

    def grow(self, changed: Bitboard) -> None:
        readings = [reading for _, reading in self.ranked]
        leader = min(self.ranked, key=lambda pair: pair[0])[1]
        for reading in readings:
            self._play(reading, changed, CHAIN)
            self._take_back(reading, changed, CHAIN)
        if not leader.blamed:
            self._blame(leader, changed)

    def _add(self, reading: Reading) -> None:
        rank = reading.rank(self._trail)
        if rank < self._best + costs.HOPELESS:
            self.ranked.append((rank, reading))
            self._best = min(self._best, rank)

    def _agreeing(self, reading: Reading) -> Iterator[Option]:
        """The moves whose squares all read as they would afterwards."""
        line, occupied = reading.line, self._trail.occupied
        hidden = self._trail.ignored | reading.blamed
        board = line.board
        options = [
            line.options(origin)
            for origin in chess.scan_forward((~occupied | hidden) & board.occupied_co[board.turn])
        ]
        if board.castling_rights and (board.chess960 or board.kings & ~occupied | hidden):
            options.append(line.castlings())
        for option in itertools.chain.from_iterable(options):
            wrong = (option.after ^ occupied) & option.squares & ~hidden
            if not wrong or (option.in_parts and self._lifted_again(wrong, option)):
                yield option

    def _lifted_again(self, wrong: Bitboard, option: Option) -> bool:
        """In a move of several parts, a later move may take up one piece before the last part is done."""
        trail, square = self._trail, chess.lsb(wrong)
        if wrong.bit_count() > 1 or wrong & (trail.occupied | option.origins):
            return False
        lifts = [trail.lifted[origin] for origin in chess.scan_forward(option.origins)]
        return trail.visited(square, min(lifts)) and trail.lifted[square] > max(lifts)

    def _play(self, reading: Reading, changed: Bitboard, chain: int) -> None:
        """A move that does not involve `changed` was tried when its own squares changed."""
        for option in self._agreeing(reading):
            if (option.squares | _way_to_victim(option)) & changed:
                for played in self._played(reading, option):
                    if not (option.squares & changed or played.step.unseen):
                        continue
                    self._add(played)
                    if chain > 1 and self._may_be_answered(reading, played):
                        self._play(played, chess.BB_ALL, chain - 1)

    def _may_be_answered(self, reading: Reading, played: Reading) -> bool:
        board, trail = reading.line.board, self._trail
        in_hand = board.occupied_co[not board.turn] & played.line.occupied & ~trail.occupied
        return bool(in_hand or played.wrong(trail) & trail.occupied)

    def _played(self, reading: Reading, option: Option) -> Iterator[Reading]:
        """The reading after `option`, and the same with a square that stays wrong put down to its sensor."""
        line, trail, move = reading.line, self._trail, option.move
        if not self._limits.allows(line, move) or not (
            weighed := weigh(reading, option, option.after, trail)
        ):
            return
        cost, step = weighed
        cost += reading.cost
        if step.unseen:
            cost += costs.BLUNDER * poorness(line.board, move)
        if move.promotion and move.promotion != chess.QUEEN:
            queen = chess.Move(move.from_square, move.to_square, chess.QUEEN)
            cost += costs.UNDER_PROMOTION * self._limits.allows(line, queen)
        wrong = (option.after ^ trail.occupied) & ~(trail.ignored | reading.blamed)
        old = stale(wrong, step, trail)
        for square in chess.scan_forward(wrong & ~old):
            seconds, stray = max(0.0, step.done - trail.since(square)), trail.occupied >> square & 1
            cost += costs.MEANWHILE.after(seconds) * (1 + stray)
        guess = reading.guess if reading.guess and line.ply + 1 < reading.guess.ply + GUESS_PLIES else None
        bound = self._best + costs.HOPELESS
        if (playing_on := cost + costs.PLAYING_ON * old.bit_count()) < bound:
            yield Reading(line.child(option), playing_on, step, reading.blamed, guess)
        if old.bit_count() == 1 and not reading.blamed and cost + costs.BAD_SENSOR < bound:
            yield Reading(line.child(option), cost + bad_sensor(old, trail), step, old, guess)

    def _take_back(self, reading: Reading, changed: Bitboard, chain: int) -> None:
        line, trail = reading.line, self._trail
        option, parent = line.option, line.parent
        if not option or not parent or not option.squares & changed:
            return
        wrong = (parent.occupied ^ trail.occupied) & ~(trail.ignored | reading.blamed)
        if wrong & option.squares or not (weighed := weigh(reading, option, parent.occupied, trail)):
            return
        cost, step = weighed
        cost += reading.cost + costs.TAKEBACK + costs.PLAYING_ON * stale(wrong, step, trail).bit_count()
        earlier = reading.step.earlier()
        step = Step(earlier.before, step.began, step.done, step.squares, earlier.landed)
        back = Reading(parent, cost, step, reading.blamed)
        self._add(back)
        if chain > 1 and parent.parent:
            self._add(back.earlier())  # that move's piece may now go straight to another square
            self._take_back(back, chess.BB_ALL, chain - 1)

    def _blame(self, reading: Reading, changed: Bitboard) -> None:
        """The other side is playing out of turn. Perhaps it answers a move that a bad sensor half hid."""
        line, trail = reading.line, self._trail
        board, wrong = line.board, reading.wrong(trail)
        theirs = board.occupied_co[not board.turn]
        if changed & trail.occupied:
            out_of_turn = wrong & theirs and self._best > reading.cost + costs.LIFTED
        else:
            victims = any(option.squares & changed for option in line.all_options(wrong))
            out_of_turn = wrong & changed & theirs and not victims and trail.rested
        if not out_of_turn:
            return
        for option in line.all_options():
            suspect = (option.after ^ trail.occupied) & option.squares & ~trail.ignored
            if suspect.bit_count() == 1 and not suspect & changed:
                cost = reading.cost + bad_sensor(suspect, trail) - costs.HIDDEN
                for played in self._played(Reading(line, cost, reading.step, suspect), option):
                    self._add(played)
                    self._play(played, changed, 1)
