"""Says why a move was bad, from the best line after it and the best line in its place."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import chess

from firmware_host.inference.material import VALUE
from firmware_host.tactics import amounts
from firmware_host.tactics.ideas import MOST_TOLD, mate_theme, mates, mating_ideas, told, winning_ideas
from firmware_host.tactics.line import Idea, Line
from firmware_host.tactics.material import PIECE, SURE, exchange, outcome, played_out, shortfall, win
from firmware_host.tactics.motifs import passed
from firmware_host.words import Message, joined, msg, msg_n

Kind = Literal["allows", "ignores", "misses"]

_LOOK_AHEAD = 4  # Two lines are compared after at least this number of plies.
_BEFORE_CHECKS = 4  # A perpetual check may be prepared for this number of plies, as by a sacrifice.
_SLOW = 6  # A line that takes this number of plies to win something is seldom forced.
_PLAIN = ("hangingPiece", "losingExchange")  # These are captures that need no preparation.
_IGNORES = msg("A threat was overlooked.")
_COSTS_LATER = msg("If both sides play as the engine would, this move costs material a few moves later.")
_WINS_LATER = msg("If both sides play as the engine would, another move wins material a few moves later.")
_ANSWER = msg("The opponent can answer like this.")
_INSTEAD = msg("This was the way.")


@dataclass(frozen=True, slots=True)
class Reason:
    kind: Kind  # The move allows something, ignores a threat that was already there, or misses a win.
    theme: str  # An `Idea.theme`, `mateIn1` to `mateIn5`, `material`, `stalemate` or `perpetualCheck`.
    summary: Message  # It says what was lost or missed, and gives no move away.
    proof: Message  # It tells the moves and names the tactic.
    line: tuple[chess.Move, ...]  # It starts before the bad move: with that move, or else the missed one.
    key: int  # The squares below show the point after this number of moves of `line`.
    attackers: tuple[chess.Square, ...]
    targets: tuple[chess.Square, ...]

    @property
    def sentence(self) -> Message:
        return joined(self.summary, self.proof)


def why_bad(
    board: chess.Board,
    move: chess.Move,
    refutation: Sequence[chess.Move],
    better: Sequence[chess.Move] = (),
    *,
    mated_in: int | None = None,
    mate_in: int | None = None,
    drawn: bool = False,
    draws: bool = False,
) -> Reason | None:
    """The reason why `move` is worse than the line `better`, or None if the two lines prove none.

    `refutation` is the best line after `move`. Where the engine has found a mate, `mated_in` gives the number
    of moves for `refutation`, and `mate_in` for `better`, since a line may stop short of its mate.
    `drawn` says that the engine scores `refutation` as a draw, and `draws` says so of `better`.
    """
    played, best = Line(board, [move, *refutation]), Line(board, better)
    answer = Line(played.boards[1], refutation)
    if mated_in := (len(refutation) + 1) // 2 if mates(answer) else mated_in:
        summary = msg_n("This move allows mate in {n} move.", "This move allows mate in {n} moves.", mated_in)
        return _allowed(played, [summary], len(refutation), _mate_idea(answer), mate_theme(mated_in))
    if answer.boards[0].is_stalemate():
        proof = msg("The opponent is not in check and has no move, so the game is drawn.")
        king = tuple(board.pieces(chess.KING, not board.turn))
        return Reason("allows", "stalemate", msg("This move gives stalemate."), proof, (move,), 1, (), king)
    if mate_in := (len(better) + 1) // 2 if mates(best) else mate_in:
        summary = msg_n("This move misses mate in {n} move.", "This move misses mate in {n} moves.", mate_in)
        return _missed(best, [summary], len(better), _mate_idea(best), mate_theme(mate_in))
    if not refutation:
        return None
    if drawn and _checks_for_ever(answer):
        summary = msg("This move allows a draw by perpetual check.")
        return _allowed(played, [summary], len(refutation), None, "perpetualCheck")
    if reason := _material(played, answer, best):
        return reason
    if draws and _checks_for_ever(best):
        summary = msg("This move misses a draw by perpetual check.")
        return _missed(best, [summary], len(better), None, "perpetualCheck")
    return _less_material(played, answer, best)


def _checks_for_ever(line: Line) -> bool:
    """The side ends the line with checks, and a position comes back, at the latest with one more move."""
    calm = [ply for ply in range(0, len(line.moves), 2) if not line.boards[ply + 1].is_check()]
    start = calm[-1] + 2 if calm else 0
    if start > _BEFORE_CHECKS or len(line.moves) - start < 3:
        return False
    line = Line(line.boards[start], line.moves[start:])
    seen, last = {board.epd() for board in line.boards}, line.boards[-1]
    further = (Line(last, [move]).boards[1].epd() for move in last.legal_moves)
    return len(seen) < len(line.boards) or not seen.isdisjoint(further)


def _material(played: Line, answer: Line, best: Line) -> Reason | None:
    """Material is the reason only as far as the two lines differ in it."""
    side = played.side
    lost, missed = win(played, not side), win(best, side) if best.moves else None
    plies = lost.plies - 1 if lost else 0
    if played.victim(0) and best.moves and best.moves[0].to_square == played.moves[0].to_square:
        missed = None  # Both moves take the same piece, so only what follows tells them apart.
        if not lost and answer.moves[0].to_square != played.moves[0].to_square:
            lost = win(answer, not side)
            plies = lost.plies if lost else 0
    if missed and -2 * outcome(played, not side, max(missed.plies, _LOOK_AHEAD)) > missed.pawns:
        missed = None  # The move wins most of that too.
    if lost and best.moves:
        then = max(plies + 1, _LOOK_AHEAD)
        if max(outcome(best, side, then), outcome(best, side, then + SURE)) <= -lost.pawns:
            lost = None  # As much was lost anyway, and was not soon won back.
    if lost and missed and lost.pawns >= PIECE and missed.plies > plies + 2:
        missed = None  # A piece that is lost at once is plainer than a slow win.
    if lost and not (missed and missed.pawns > lost.pawns):
        taken = VALUE[played.victim(0) or 0] if plies < lost.plies else 0
        idea = _main_idea(answer, plies, lost.pawns, taken)
        return _allowed(played, amounts.lost(lost), plies, idea, "material")
    if missed:
        return _missed(
            best,
            amounts.missed(missed),
            missed.plies,
            _main_idea(best, missed.plies, missed.pawns, 0),
            "material",
        )
    return None


def _less_material(played: Line, answer: Line, best: Line) -> Reason | None:
    """Where both lines win or lose something, the reason may be that one ends up with less."""
    side = played.side
    if not best.moves or not (found := shortfall(played, best)):
        return None
    plies, gained = found
    if gained < 0:
        idea = _main_idea(answer, plies - 1, -gained, VALUE[played.victim(0) or 0])
        return _allowed(played, [amounts.LOSES_MATERIAL], plies - 1, idea, "material")
    if (won := outcome(best, side, plies)) > 0:
        return _missed(best, [amounts.MISSES_MATERIAL], plies, _main_idea(best, plies, won, 0), "material")
    return None


def _mate_idea(line: Line) -> Idea | None:
    return (
        next((idea for idea in mating_ideas(line) if idea.theme.endswith("Mate")), None)
        if mates(line)
        else None
    )


def _main_idea(line: Line, plies: int, pawns: int, paid: int) -> Idea | None:
    """A plain capture is the point only if it wins about `pawns`, beyond what was `paid` just before it."""
    at_once = exchange(line.boards[0], line.moves[0]) - paid
    for idea in winning_ideas(line, plies):
        if idea.theme not in _PLAIN or pawns / 2 < at_once <= pawns + 1:
            return idea
    return None


def _allowed(played: Line, summary: list[Message], plies: int, idea: Idea | None, theme: str) -> Reason:
    answer = Line(played.boards[1], played.moves[1:])
    if theme == "material" and _is_slow(plies, idea):
        summary = [_COSTS_LATER]
    kind: Kind = "ignores" if _was_threatened(played, answer, idea) else "allows"
    words = joined(*[_IGNORES] * (kind == "ignores"), *summary)
    return _reason(kind, idea.theme if idea else theme, words, _ANSWER, answer, plies, idea, played.moves[:1])


def _missed(best: Line, summary: list[Message], plies: int, idea: Idea | None, theme: str) -> Reason:
    if theme == "material" and _is_slow(plies, idea):
        summary = [_WINS_LATER]
    return _reason("misses", idea.theme if idea else theme, joined(*summary), _INSTEAD, best, plies, idea, [])


def _is_slow(plies: int, idea: Idea | None) -> bool:
    """With no early tactic to force it, the loser may have chosen to give the material up. So no more is
    said than that the engine's line has it."""
    return plies >= _SLOW and (idea is None or idea.ply >= MOST_TOLD)


def _reason(
    kind: Kind,
    theme: str,
    summary: Message,
    opening: Message,
    line: Line,
    plies: int,
    idea: Idea | None,
    before: list[chess.Move],
) -> Reason:
    if plies > len(line.moves):
        line = played_out(line, line.side)
    if not line.moves:
        return Reason(kind, theme, summary, joined(), tuple(before), len(before), (), ())
    first, proof = line.moves[0], joined(opening, *told(line, plies, idea))
    shown = idea or Idea(theme, proof, 0, (first.to_square,), ())
    moves = (*before, *line.moves[:plies])
    if before and theme in _PLAIN:  # The piece is shown while it still stands.
        return Reason(kind, theme, summary, proof, moves, 1, (first.from_square,), shown.targets)
    return Reason(
        kind, theme, summary, proof, moves, len(before) + shown.ply + 1, shown.attackers, shown.targets
    )


def _was_threatened(played: Line, answer: Line, idea: Idea | None) -> bool:
    """Whether the reply would have mated, won the same piece or forked even if the player had passed."""
    if played.boards[0].is_check() or not answer.moves:
        return False
    board, reply = passed(played.boards[0]), answer.moves[0]
    if not board.is_legal(reply) or reply.to_square == played.moves[0].to_square:
        return False
    if answer.boards[1].is_checkmate():
        return Line(board, [reply]).boards[1].is_checkmate()
    if idea is None or idea.ply or exchange(board, reply) < exchange(answer.boards[0], reply):
        return False
    if idea.theme == "fork":
        return played.moves[0].to_square not in idea.targets and exchange(board, reply) >= 0
    return idea.theme in _PLAIN
