"""Which moves the wood may make: a person's own, or those chosen for it by an engine or a server."""

from __future__ import annotations

import chess

from firmware_host.game.record import Record
from firmware_host.inference.limits import Limits
from firmware_host.inference.line import Line


class Script(Limits):
    def __init__(self, record: Record, line: Line) -> None:
        super().__init__()
        self.line = line  # the record's, which may be ahead of the wood
        self.moves = line.moves()
        self.authority = line if record.has("lichess") or record.has("script") else None
        self.closed = False
        self.touched: tuple[Line, chess.Square] | None = None  # under touch-move, the piece that must move
        self._kinds = {colour: record.player(colour).kind for colour in chess.COLORS}

    @property
    def online(self) -> bool:
        return "lichess" in self._kinds.values()

    def is_human(self, line: Line) -> bool:
        """Whether a person at the board chooses the move after `line`."""
        return self._kinds[line.board.turn] == "human"

    def allows(self, line: Line, move: chess.Move) -> bool:
        if self.closed or not self.is_human(line) or (self.authority and line is not self.authority):
            return line.ply < len(self.moves) and self.moves[line.ply] == move
        if self.touched and self.touched[0] is line and self.touched[1] != move.from_square:
            return False
        return super().allows(line, move)

    def admits(self, line: Line) -> bool:
        return self.authority is None or line.fork(self.authority) in (line, self.authority)

    def is_closed(self) -> bool:
        return self.closed

    def may_restart(self) -> bool:
        return self.closed or not self.online

    def awaits_board(self, line: Line) -> bool:
        return self._kinds[line.board.turn] == "engine"

    def line_for(self, wood: Line) -> Line:
        """The record's line while the pieces stand at `wood`. Only a person's own move can be taken back."""
        ahead = self.authority or self.line
        if ahead.back_to(wood.ply) is wood and (self.authority or wood in self.last_own(ahead)):
            return ahead
        return wood

    def last_own(self, line: Line) -> list[Line]:
        """`line` and those before it, back to the last move that a person chose."""
        lines = [line]
        while (parent := lines[-1].parent) and not self.is_human(parent):
            lines.append(parent)
        return lines

    def follow(self, line: Line, fork: Line) -> None:
        self.moves[fork.ply :] = line.moves(fork.ply)
        self.line = line
