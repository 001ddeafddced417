"""Learns a position as it is put on the board. Each piece is of the kind that is asked for, or felt."""

from __future__ import annotations

from dataclasses import dataclass, replace

import chess

from firmware_host.core.analysis import Analysis, Ask, Variation
from firmware_host.core.exercise import LEAVE
from firmware_host.core.mode import (
    Answered,
    Button,
    Done,
    Entered,
    Input,
    Lights,
    Mode,
    Pressed,
    Scene,
    Sensed,
    Speech,
    State,
    Timeout,
    lit,
    only_on,
    squares_of,
)
from firmware_host.core.setup import SetUp
from firmware_host.errors import Refused
from firmware_host.game.commands import Start
from firmware_host.game.position import COMPOSED, IDLE_RIGHTS, read_position
from firmware_host.game.record import Player, Record, side_name
from firmware_host.game.spoken_moves import in_words
from firmware_host.lights.roles import Role
from firmware_host.sensing.pieces import UNKNOWN, piece_map
from firmware_host.words import Message, joined, msg, msg_n

NODES = 1_000_000
_KINDS = {
    "K": msg("Put the white king on the board."),
    "k": msg("Put the black king on the board."),
    "Q": msg("Put the white queens on the board, if there are any."),
    "R": msg("Put the white rooks on the board, if there are any."),
    "B": msg("Put the white bishops on the board, if there are any."),
    "N": msg("Put the white knights on the board, if there are any."),
    "P": msg("Put the white pawns on the board, if there are any."),
    "q": msg("Put the black queens on the board, if there are any."),
    "r": msg("Put the black rooks on the board, if there are any."),
    "b": msg("Put the black bishops on the board, if there are any."),
    "n": msg("Put the black knights on the board, if there are any."),
    "p": msg("Put the black pawns on the board, if there are any."),
}
_SYMBOLS = tuple(_KINDS)
_NEXT = Button("book-next", msg("Next kind"), primary=True)
_BACK = Button("book-back", msg("One step back"))
_TURNS = {
    chess.WHITE: Button("book-white", msg("White moves")),
    chess.BLACK: Button("book-black", msg("Black moves")),
}
_BEST = Button("book-best", msg("Show the best move"))
_COMPUTER = Button("book-computer", msg("Play the computer"), primary=True)
_PEOPLE = Button("book-people", msg("Play a person"))


@dataclass(frozen=True, slots=True)
class BookPanel:
    placement: str  # It is the first field of a FEN: what the board has understood so far.
    correctable: bool  # A board that knows its pieces takes no correction.


@dataclass(frozen=True, slots=True)
class BookState(State):
    book: BookPanel | None = None


@dataclass(frozen=True, slots=True)
class Correction:
    """The player says which piece really stands on a square."""

    square: chess.Square
    piece: chess.Piece


class BookPosition(Mode):
    """The board is cleared, the kinds are put on in turn, and the side to move is named.

    Lifting a king and putting him back stands in for the buttons: it goes on, or gives him the move.
    A board that knows its pieces takes them as they stand, and asks only for the side to move.
    """

    name = "book"

    def __init__(self) -> None:
        self._clearing: SetUp | None = SetUp({})
        self._kind = 0  # It is an index of `_KINDS`. Past the last, the side to move is asked for.
        self._pieces: dict[chess.Square, chess.Piece] = {}  # A piece in hand stays here until another lands.
        self._occupied = chess.BB_EMPTY
        self._board: chess.Board | None = None  # It is the finished position.
        self._best: Variation | None = None
        self._asked: chess.Board | None = None  # The engine is looking for its best move.
        self._problem: Message | None = None
        self._deadline: float | None = None
        self._felt: str | None = None  # A board that knows its pieces last named these.
        self._before_lift: str | None = None

    def step(self, event: Input, now: float) -> Scene | Done:
        if isinstance(event, Pressed) and event.button == LEAVE.id:
            return Done()
        if event.game.pieces is not None and (isinstance(event, Entered) or self._felt is not None):
            self._feel(event.game.pieces)
        if self._clearing:
            clearing = self._clearing.step(event, now)
            if isinstance(clearing, Scene):
                return replace(clearing, buttons=(LEAVE,))
            self._clearing = None
        elif isinstance(event, Sensed) and self._felt is None:
            self._sense(event.occupied & ~event.faulty, now + event.rest_seconds)
        elif isinstance(event, Timeout) and self._felt is None:
            self._deadline, self._kind = None, self._kind + 1
        elif isinstance(event, Answered) and isinstance(answer := event.answer, Analysis):
            if answer.board is self._board:
                self._best, self._problem = next(iter(answer.variations), None), answer.trouble
                self._asked = None
        elif isinstance(event, Answered) and isinstance(event.answer, Correction):
            self._pieces[event.answer.square] = event.answer.piece
            self._problem = self._best = None
            if self._board:
                self._finish(self._board.turn)
        elif isinstance(event, Pressed) and (outcome := self._press(event.button)):
            return outcome
        return self._scene()

    def _sense(self, occupied: chess.Bitboard, rested_at: float) -> None:
        landed, self._occupied, self._problem = occupied & ~self._occupied, occupied, None
        back = only_on(landed, self._pieces)
        if new := landed & ~squares_of(back):
            self._place(new)
        elif kings := [piece for piece in back.values() if piece.piece_type == chess.KING]:
            self._tapped(kings[0].color)
        if self._board and occupied != self._board.occupied and landed:
            self._board = self._best = None
        # There is only one king of a colour, so the next kind follows as soon as he has come to rest.
        placed = self._kind < 2 and chess.Piece.from_symbol(_SYMBOLS[self._kind]) in self._standing.values()
        self._deadline = rested_at if placed else None

    def _feel(self, felt: str) -> None:
        """A king that comes back to the position from which he was lifted has the move."""
        if felt == self._felt:
            return
        before, self._pieces = self._pieces, piece_map(felt)
        self._clearing, self._kind, self._occupied = None, len(_KINDS), squares_of(self._pieces)
        back = [p for s, p in self._pieces.items() if s not in before and p.piece_type == chess.KING]
        tapped = back and felt == self._before_lift and len(self._pieces) == len(before) + 1
        self._before_lift, self._felt, self._problem = self._felt, felt, None
        if tapped:
            self._finish(back[0].color)
        elif self._board and not self._pieces.items() <= self._board.piece_map().items():
            self._board = self._best = None

    def _place(self, squares: chess.Bitboard) -> None:
        """After the last kind, or for a king, a piece that lands is the one in hand, being put right."""
        lifted = [piece for square, piece in self._pieces.items() if not self._occupied >> square & 1]
        moved = lifted and (self._kind >= len(_KINDS) or lifted[-1].piece_type == chess.KING)
        piece = lifted[-1] if moved else chess.Piece.from_symbol(_SYMBOLS[min(self._kind, len(_KINDS) - 1)])
        self._pieces = {**self._standing, **dict.fromkeys(chess.scan_forward(squares), piece)}

    def _tapped(self, colour: chess.Color) -> None:
        if 2 <= self._kind < len(_KINDS):
            self._kind += 1
        elif self._kind == len(_KINDS):
            self._finish(colour)

    def _finish(self, turn: chess.Color) -> None:
        """Kings and rooks that stand at home may castle, as in a problem."""
        if self._felt and UNKNOWN in self._felt:
            square = chess.square_name(self._felt.index(UNKNOWN))
            self._problem = msg("The board does not know the piece on {square}. Use another.", square=square)
            return
        try:
            board = read_position(f"{self._placement} {'bw'[turn]} KQkq -", allow=IDLE_RIGHTS | COMPOSED)
            if board.is_game_over():
                raise Refused(msg("In this position the game is already over."))
            self._board, self._best, self._problem = board, None, None
        except Refused as refusal:
            self._board, self._problem = None, refusal.message

    def _press(self, button: str) -> Scene | Done | None:
        board, self._problem = self._board, None
        if board and button in (_COMPUTER.id, _PEOPLE.id):
            opponent = Player(kind="engine", level=8) if button == _COMPUTER.id else Player()
            record = Record(fen=board.fen()).model_copy(update={side_name(not board.turn): opponent})
            return Done(command=Start(record=record))
        if board and button == _BEST.id:
            self._asked = board
            return replace(self._scene(), effects=(Ask(board, NODES),))
        if button == _BACK.id:
            self._kind, self._board, self._best = self._kind - (board is None), None, None
        elif button == _NEXT.id:
            self._kind += 1
        else:
            self._finish(button == _TURNS[chess.WHITE].id)
        return None

    @property
    def _standing(self) -> dict[chess.Square, chess.Piece]:
        return dict(only_on(self._occupied, self._pieces))

    @property
    def _placement(self) -> str:
        board = chess.BaseBoard(None)
        board.set_piece_map(self._standing)
        return board.board_fen()

    def _scene(self) -> Scene:
        pieces = self._standing
        kings = squares_of({s: piece for s, piece in pieces.items() if piece.piece_type == chess.KING})
        lights: Lights = lit(kings, Role.CHOICE)
        explanation: Message | None = None
        buttons: tuple[Button, ...]
        if self._board:
            headline, lights = _advice(self._board, self._best)
            headline = msg("Looking for the best move.") if self._asked is self._board else headline
            buttons = _COMPUTER, _PEOPLE, _BEST, _BACK
        elif self._felt is not None:
            headline = msg("Set the position up. Then lift the king of the side to move, and put him back.")
            buttons = tuple(_TURNS.values())
        elif self._kind == len(_KINDS):
            headline = msg("Whose move is it? Lift that king and put him back.")
            buttons = *_TURNS.values(), _BACK
        elif self._kind >= 2:
            headline, buttons = _KINDS[_SYMBOLS[self._kind]], (_NEXT, _BACK)[: self._kind - 1]
            explanation = msg("For the next kind, lift a king and put him back.")
        else:
            headline, buttons, lights = _KINDS[_SYMBOLS[self._kind]], (), {}
        said = {"headline": headline, "explanation": explanation, "problem": self._problem}
        return Scene(
            lights=lights,
            headline=headline,
            explanation=explanation,
            problem=self._problem,
            speech=tuple(Speech(topic, (words,)) for topic, words in said.items() if words),
            pieces=pieces,
            wanted=pieces,
            buttons=(*buttons, LEAVE),
            panel=BookState(BookPanel(self._placement, correctable=self._felt is None)),
            deadline=self._deadline,
        )


def _advice(board: chess.Board, best: Variation | None) -> tuple[Message, Lights]:
    if best is None:
        return msg("The position is ready."), {}
    move, words = best.moves[0], in_words(board, best.moves[0])
    if best.mate is not None and best.mate > 0:
        words.append(msg_n("It is mate in {n} move.", "It is mate in {n} moves.", best.mate))
    return joined(*words), {move.from_square: Role.FROM, move.to_square: Role.TO}
