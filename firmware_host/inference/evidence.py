"""Prices one move or takeback by when its squares changed."""

from __future__ import annotations

import math
from dataclasses import replace

import chess
from chess import BB_SQUARES, Bitboard

from firmware_host.inference import costs
from firmware_host.inference.line import Option
from firmware_host.inference.reading import Reading, Step
from firmware_host.inference.trail import Trail

# From where a dragged piece may come across each square: along a line, or as a knight.
_WAYS = [
    chess.BB_KNIGHT_ATTACKS[square] | sum(BB_SQUARES[s] for s in chess.SQUARES if chess.ray(square, s))
    for square in chess.SQUARES
]


def weigh(reading: Reading, option: Option, after: Bitboard, trail: Trail) -> tuple[float, Step] | None:
    """The cost and the step of changing `option`'s squares to `after`; None if nothing of it was seen."""
    previous, before = reading.step, reading.line.occupied
    hidden = trail.ignored | reading.blamed
    kept = option.squares & before & after
    cost, unseen = 0.0, False
    began, done, lifted, landed = math.inf, -math.inf, previous.began, math.inf
    for square in chess.scan_forward(option.squares & ~kept):
        t, lands = trail.since(square), after >> square & 1
        if hidden >> square & 1 or previous.used(square, t):
            cost += costs.HIDDEN if hidden >> square & 1 else costs.UNSEEN
            unseen |= bool(lands)
            continue
        began, done = min(began, t), max(done, t)
        if lands:
            landed = min(landed, t)
        elif option.origins >> square & 1:
            lifted = max(lifted, t)
    if not option.castling and landed < lifted:
        cost += costs.LANDED_FIRST.after(lifted - landed)
    if (
        not (kept or option.castling)
        and after >> option.move.to_square & 1
        and trail.lifted[option.move.to_square] > began
    ):
        cost += costs.BLINK.brief  # the piece had landed here once already, which passed for a visit
    for square in chess.scan_forward(kept & option.origins):
        lifted = max(lifted, trail.lifted[square])
    in_hand = lifted > previous.began
    for square in chess.scan_forward(kept):
        t = trail.landed[square]
        if (
            t >= lifted
            and trail.lifted[square] > -math.inf
            and not (hidden >> square & 1 or previous.used(square, t))
        ):
            # The reading has paid for this as noise.
            cost -= costs.BLINK.after(trail.lasted(square)) + costs.BUSY * in_hand
            in_hand = False
            began, done = min(began, trail.lifted[square]), max(done, t)
        elif option.refilled & BB_SQUARES[square]:
            cost += costs.HIDDEN if hidden >> square & 1 else costs.UNSEEN
            unseen = True
    if done < began:
        return None
    for square in chess.scan_forward(chess.between(option.move.from_square, option.move.to_square) & ~after):
        if began <= trail.landed[square] <= trail.lifted[square] and not hidden >> square & 1:
            cost -= costs.VISIT.after(trail.lasted(square)) - costs.VISIT.brief  # it only stopped on its way
    if began < previous.began:
        cost += costs.OUT_OF_ORDER.brief
    if done < previous.done:
        cost += costs.OUT_OF_ORDER.after(previous.done - done)
    return cost, Step(previous, began, done, option.squares, done, unseen)


def bad_sensor(square: Bitboard, trail: Trail) -> float:
    minutes = (trail.still_since - trail.since(chess.lsb(square))) / 60
    return costs.BAD_SENSOR + costs.LATELY_GOOD / (1 + max(0.0, minutes))


def stale(wrong: Bitboard, step: Step, trail: Trail) -> Bitboard:
    """Those of the `wrong` squares that were so before the step began."""
    return sum(BB_SQUARES[square] for square in chess.scan_forward(wrong) if trail.since(square) < step.began)


def noise(reading: Reading, changed: Bitboard, trail: Trail) -> Reading:
    """The reading that takes this change for no move. A sensor that changes is neither dead nor stuck."""
    line, occupied = reading.line, trail.occupied
    mended = changed & ~(line.occupied ^ occupied | trail.rang | reading.blamed)
    if not mended and not reading.blamed & changed:
        return reading
    cost, step = reading.cost, reading.step
    for square in chess.scan_forward(mended):
        if (
            line.option
            and line.option.move.to_square == square
            and occupied >> square & 1
            and not reading.wrong(trail)
        ):
            # The piece was put down again where this reading has it, which is how a player settles a doubt.
            cost, step = cost - costs.BLUNDER * step.unseen, replace(step, unseen=False)
            continue
        if occupied >> square & 1:
            price = costs.BLINK
            cost += costs.BUSY * bool(reading.wrong(trail) & ~occupied)
        elif _WAYS[square] & line.occupied & (~occupied | changed | trail.ignored | reading.blamed):
            price = costs.VISIT
        else:
            price = costs.GHOST
        cost += price.after(trail.lasted(square))
    return Reading(line, cost, step, reading.blamed & ~changed, reading.guess)
