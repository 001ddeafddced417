"""Counts what an exchange on one square wins, and what a whole line wins for good."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import chess

from firmware_host.inference.material import VALUE
from firmware_host.tactics.line import Line, victim

HORIZON = 9  # A pawn counts as won only within this number of plies. More may take one move longer.
SETTLED = 6  # A line of this number of plies that ends with a calm move needs no playing out.
SURE = 4  # What is won must stay won for this number of plies, and half of it for twice as long.
PIECE = VALUE[chess.KNIGHT]


@dataclass(frozen=True, slots=True)
class Win:
    """Pieces of equal value that both sides have lost are left out of `taken` and `given`."""

    plies: int  # The win is complete after this number of moves of the line.
    pawns: int  # This is its worth.
    taken: tuple[chess.PieceType, ...]
    given: tuple[chess.PieceType, ...]
    promotes: bool  # Part of the worth comes from a promotion by either side.
    forced: bool  # False if the loser left a rook or a queen to be taken, as engines do when all is lost.


def worth(board: chess.Board, square: chess.Square) -> int:
    return VALUE[board.piece_type_at(square) or 0]


def exchange(board: chess.Board, move: chess.Move) -> int:
    """What `move` wins, in pawns, if both sides go on capturing on its square for as long as that pays."""
    won = VALUE[victim(board, move) or 0] + (VALUE[move.promotion] - 1 if move.promotion else 0)
    board.push(move)
    try:
        reply = cheapest_capture(board, move.to_square)
        return won - max(0, exchange(board, reply)) if reply else won
    finally:
        board.pop()


def cheapest_capture(board: chess.Board, square: chess.Square) -> chess.Move | None:
    captures = board.generate_legal_captures(to_mask=chess.BB_SQUARES[square])
    return min(
        captures, key=lambda move: (worth(board, move.from_square), -(move.promotion or 0)), default=None
    )


def can_be_won(board: chess.Board, square: chess.Square) -> int:
    """What the side to move wins by capturing on `square`, or 0."""
    move = cheapest_capture(board, square)
    return max(0, exchange(board, move)) if move else 0


def best_capture(board: chess.Board) -> chess.Move | None:
    """The capture or promotion that wins the most, if any wins something."""
    moves = [move for move in board.legal_moves if move.promotion == chess.QUEEN or board.is_capture(move)]
    best = max(moves, key=lambda move: exchange(board, move), default=None)
    return best if best and exchange(board, best) > 0 else None


def balance(board: chess.Board, side: chess.Color) -> int:
    return sum(
        VALUE[kind]
        * (board.pieces_mask(kind, side).bit_count() - board.pieces_mask(kind, not side).bit_count())
        for kind in chess.PIECE_TYPES
    )


def played_out(line: Line, side: chess.Color) -> Line:
    """A line may stop in the middle of an exchange. This one goes on with what `side` must still lose."""
    line = Line(line.boards[0], line.moves)
    if len(line.moves) >= SETTLED and _is_calm(line, len(line.moves) - 1):
        return line
    if line.boards[-1].turn != side and (capture := best_capture(line.boards[-1])):
        line.push(capture)
    while line.moves and can_be_won(line.boards[-1], square := line.moves[-1].to_square):
        line.push(cheapest_capture(line.boards[-1], square) or chess.Move.null())
    return line


def gains(line: Line, side: chess.Color) -> dict[int, int]:
    """What `side` has gained after each number of plies at which no exchange or check is under way."""
    start, end = balance(line.boards[0], side), len(line.moves)
    calm = [ply for ply in range(1, end) if _is_calm(line, ply)]
    return {ply: balance(line.boards[ply], side) - start for ply in (*calm, end)}


def _is_calm(line: Line, ply: int) -> bool:
    checks = line.boards[ply].is_check() or line.boards[ply + 1].is_check()
    return not (checks or line.victim(ply) or line.moves[ply].promotion)


def outcome(line: Line, side: chess.Color, plies: int) -> int:
    """What `side` has gained at the calm moment that is nearest to `plies`."""
    gained = gains(played_out(line, side), side)
    return gained[min(gained, key=lambda ply: (abs(ply - plies), -ply))]


def shortfall(played: Line, best: Line) -> tuple[int, int] | None:
    """The first calm ply from which `played` stays two pawns or more behind `best`, and its gain then."""
    side = played.side
    ours, theirs = gains(played_out(played, not side), side), gains(played_out(best, side), side)
    for first in (ply for ply in ours if 2 <= ply <= HORIZON):
        soon = range(first, first + SETTLED + 1)
        kept = [theirs[ply] for ply in soon if ply in theirs]
        if kept and max(ours[ply] for ply in soon if ply in ours) + 2 <= min(kept):
            return first, ours[first]
    return None


def win(line: Line, side: chess.Color) -> Win | None:
    """The first gain that `side` keeps, unless a far larger one soon follows."""
    whole = played_out(line, side)
    gained, found = gains(whole, side), None
    start, late = balance(whole.boards[0], side), side != line.side
    for plies in range(1, min(len(whole.moves), HORIZON + 2 + late) + 1):
        pawns = balance(whole.boards[plies], side) - start
        if pawns < 1 or not _ends_exchange(whole, plies) or not _is_kept(gained, plies, pawns):
            continue
        if found is None:
            counts = pawns > 1 or plies <= HORIZON + late
        else:
            counts = pawns >= found.pawns + 2 and plies < (
                HORIZON if found.pawns < PIECE else found.plies + SURE
            )
        if counts:
            found = _counted(whole, side, plies, pawns)
    return found


def _ends_exchange(line: Line, plies: int) -> bool:
    """The last of these moves captures or promotes, and the next does not take back."""
    last = line.moves[plies - 1]
    if not (line.victim(plies - 1) or last.promotion):
        return False
    return plies == len(line.moves) or line.moves[plies].to_square != last.to_square


def _is_kept(gained: dict[int, int], plies: int, pawns: int) -> bool:
    """The far end of an engine's line is barely searched, so it has no say."""
    later = [(ply - plies, kept) for ply, kept in gained.items() if ply >= plies]
    soon = [kept for after, kept in later if after <= SURE] or [later[0][1]]
    lasting = [kept for after, kept in later if after <= 2 * SURE]
    return min(soon) >= pawns - (pawns >= PIECE) and min(lasting, default=pawns) >= max(1, pawns // 2)


def _counted(line: Line, side: chess.Color, plies: int, pawns: int) -> Win:
    taken, given = Counter[chess.PieceType](), Counter[chess.PieceType]()
    for ply in range(plies):
        if kind := line.victim(ply):
            (taken if line.boards[ply].turn == side else given)[kind] += 1
    taken, given = taken - given, given - taken
    for one, other in ((chess.KNIGHT, chess.BISHOP), (chess.BISHOP, chess.KNIGHT)):
        traded = min(taken[one], given[other])
        taken[one] -= traded
        given[other] -= traded
    promotes = any(move.promotion for move in line.moves[:plies])
    forced = not any(_gives_away(line, ply) for ply in range(1, plies) if line.boards[ply].turn != side)
    forced &= pawns <= VALUE[chess.QUEEN] + PIECE  # More falls only where it is thrown away to delay a mate.
    return Win(
        plies, pawns, tuple(sorted(taken.elements())), tuple(sorted(given.elements())), promotes, forced
    )


def _gives_away(line: Line, ply: int) -> bool:
    """This move leaves a rook or a queen to be taken, though the same piece had a move that lost far less."""
    board, move = line.boards[ply], line.moves[ply]
    if board.is_check() or line.victim(ply):
        return False
    for square in chess.scan_forward((board.queens | board.rooks) & board.occupied_co[board.turn]):
        if square == move.from_square or line.capture_of(square, ply) not in (ply + 1, ply + 3):
            continue
        if lost := can_be_won(line.boards[ply + 1], square):
            flights = list(board.generate_legal_moves(chess.BB_SQUARES[square]))
            if any(_cost(board, flight) + 2 <= lost for flight in flights):
                return True
    return False


def _cost(board: chess.Board, move: chess.Move) -> int:
    """What the opponent can win at once after `move`."""
    after = Line(board, [move]).boards[1]
    reply = best_capture(after)
    return exchange(after, reply) if reply else 0
