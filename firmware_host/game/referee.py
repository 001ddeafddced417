"""Watches one game after every change: calls mistakes, flags and signals, and says what is worth saying."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import chess
from chess import Bitboard

from firmware_host.game import endings, gestures, irregular, orders, sentences
from firmware_host.game.clock import low_time
from firmware_host.game.commands import Options
from firmware_host.game.events import Began, Event, Illegal, Notice, Settled
from firmware_host.game.game import Game
from firmware_host.game.record import Record
from firmware_host.game.scoresheet import Sign
from firmware_host.game.tidying import in_camp
from firmware_host.game.turned_play import TurnedPlay
from firmware_host.game.why import Why, why_illegal
from firmware_host.inference.detector import MoveDetector
from firmware_host.inference.line import Line
from firmware_host.inference.status import Status
from firmware_host.sensing.timers import Timers
from firmware_host.words import Message

TOUCH = 1.0  # A piece that is in hand this long counts as touched, and not just straightened.
REVOKE = 15.0  # A player has this long to put back a king whose illegal move looked like the signal.
_START = chess.Board().occupied


class Referee:
    def __init__(self, game: Game, detector: MoveDetector, previous: Referee | None = None) -> None:
        self.game = game
        self.detector = detector
        self.mistake: Why | None = None
        self.tournament: bool = previous.tournament if previous else False
        self.app_play: bool = previous.app_play if previous else False
        self.faults: Mapping[chess.Square, Message] = previous.faults if previous else {}
        self.short_of_time: Bitboard = 0  # These are the kings of the players who are low on time.
        self._begun = self.status.begun
        self._settled = self.status.settled
        self._said: set[Message] = previous._said if previous else set()
        self._untouched = self.status.begun  # A resumed game's clock waits until a piece is touched.
        self._blind = True  # No position has stood since the board last was not watching.
        self._revocable: tuple[Line, float] | None = None
        self._upside_down_named = False
        self._named: Line | None = game.position.base  # The players were told of the mistake after this line.
        self._castling: Line | None = None  # Its last move was the rook's half of an illegal castling.
        self.way_back = irregular.WayBack()
        self.way_back.ask(lit=game.board_state.way_back)
        self._gesture_lifts: set[float] = set()  # The kings left their squares together at these times.
        self._touched_at = 0.0  # The piece that counts as touched was lifted then.
        self._kings = gestures.KingsSignal()
        self._shuffled = detector.shuffled
        # These squares have changed since the game began. While the board is off or blind, any may have.
        self._handled: Bitboard = chess.BB_ALL if self._begun else 0
        if previous and game.is_rematch:
            self._handled |= previous._handled
        self.turned_play = TurnedPlay()

    @property
    def status(self) -> Status:
        return self.detector.status

    @property
    def why_no_help(self) -> Message | None:
        """The one rule on help. Modes, layers, lights and the engine all follow it."""
        if self.tournament:
            return orders.IN_TOURNAMENT
        if self.game.limits.online and not self.game.limits.closed:
            return orders.NO_HELP
        return orders.WITH_APP if self.app_play else None

    def why_not_begin(self, record: Record) -> Message | None:
        """A tournament and play through an app both leave the board to two people."""
        if record.is_between_people:
            return None
        if self.tournament:
            return orders.IN_TOURNAMENT
        # A game on lichess has begun there already, and refusing it would lose it on time.
        return orders.WITH_APP if self.app_play and not record.has("lichess") else None

    @property
    def settled(self) -> int:
        dictated, status = self.game.limits.dictated, self.status
        return max(status.settled, min(status.line.ply, dictated.ply) if dictated else 0)

    @property
    def set_up_again(self) -> bool:
        """Whether the pieces stand ready for a new game, as also after a whole game was taken back."""
        status, game, played = self.status, self.game, self.game.scoresheet.played
        if status.recognised and not game.limits.dictated:
            return True
        at_home = status.raw == status.position.occupied == _START
        if status.set_up_again or not (at_home and status.watching) or game.limits.dictated:
            return status.set_up_again
        usual = not self._shuffled & ~self._handled  # Any Chess960 start may have become the usual one.
        if not played.line.ply:
            return (
                bool(self._shuffled)
                and usual
                and game.is_rematch
                and not (game.position.ply or status.pieces)
            )
        whole = (played.line.ply > 1 and usual) or played.record.result is not None
        return whole and (
            game.position.base is not None or not game.scoresheet.hands.went_on_to(game.position)
        )

    @property
    def gives_way(self) -> bool:
        """Whether the game is over with all its pieces at home, and a hand has come to begin the next."""
        game = self.game
        if not game.result:
            return False
        status = self.status
        if not status.watching or status.raw == status.occupied:
            return False
        at_home = status.line.occupied == _START and not status.wrong and not status.waiting
        return at_home and game.limits.may_restart()

    def rematch(self) -> Record:
        """A Chess960 start still stands if one of its shuffled pieces has never left its square.

        A board that knows its pieces begins from the position that it feels.
        """
        if start := self.status.next_game:
            position = {"fen": start.root().fen(), "chess960": start.chess960}
            # People who have already moved for both sides want no computer.
            solo = start.move_stack and self.game.start.has("engine")
            return (Record() if solo else self.game.rematch(same_position=False)).model_copy(update=position)
        return self.game.rematch(same_position=bool(self._shuffled & ~self._handled))

    def review(self, timers: Timers, changed: Bitboard, options: Options) -> Iterator[Event]:
        t, game, status = timers.now, self.game, self.status
        if status.set_up_again:
            return
        if changed:
            game.touched()
        if (self._begun or game.is_rematch) and status.watching:
            self._handled |= changed
        elif self._begun and not status.suspended:
            self._handled = chess.BB_ALL
        game.limits.practice = options.practice
        played = game.scoresheet.played.line
        if self._blind and not played.ply and status.occupied != played.occupied:
            game.scoresheet.unwatched_until = t
        self._blind = not status.watching or (self._blind and status.waiting)
        signal = None
        if status.watching:
            yield from self._promotion(timers, changed)
            yield from self._tidying(timers)
            status = self.status  # Those two may have changed it.
            if not self._begun and status.begun:
                self._begun = True
                yield Began(t)
            signal = self._signal(status, timers)
            self._touch(timers, options.touch_move)
            self.turned_play.watch(game, status, t)
        yield from game.sync(t, status)
        yield from self._put_right(status, t)
        if self.way_back.lit and game.position is not game.scoresheet.played.line:
            game.scoresheet.doubt()  # Pieces that follow the lights back make no moves.
        else:
            yield from game.weigh(status, timers)
        self._note_pieces(status)
        if signal and signal.due <= t:
            yield from self._end_by(signal, timers)
        yield from self._time(timers, changed)
        before, self._settled = self._settled, self.settled
        if self._settled > before:
            yield Settled(t, self._settled)
        yield from self._mistakes(t, excused=bool(signal and signal.deliberate))
        if not self.tournament:
            yield from self._notices(t)

    def _put_right(self, status: Status, t: float) -> Iterator[Event]:
        """Pieces that go back because the board has asked for that are not being tidied."""
        castling = self._castling
        if not (status.irregular or castling or self.way_back.lit):
            return
        if self.way_back.asked and not status.irregular:
            yield from self.game.note(Sign.TAKEN_BACK, t)
        sheet = self.game.scoresheet
        self.way_back.watch(status, finished=bool(self.game.result or sheet.played.record.result))
        if castling is not sheet.played.line:
            self._castling = None
        elif castling and status.position is castling.parent and not status.wrong:
            yield from self.game.note(Sign.CORRECTED, t)

    def _promotion(self, timers: Timers, changed: Bitboard) -> Iterator[Event]:
        tap = changed and gestures.king_tapped(self.status, changed, self.game.limits.promotion)
        if tap and orders.may_promote(self.game, self.status) is not None:
            self.detector.promote(*tap)
            self.detector.review(timers)
            yield Notice(timers.now, sentences.BECOMES[tap[1]])

    def _tidying(self, timers: Timers) -> Iterator[Event]:
        """Restore a finished game whose "takebacks" were only the pieces being put away.

        Also reopen a game if the king that seemed to signal its result is put back in time.
        """
        played = self.game.scoresheet.played
        if self.game.may_be_over and self.status.waiting:
            self.detector.wait_for(played.line)
            yield from self.game.restore(timers.now, self.status)
            self.detector.review(timers)
        if (
            self._revocable
            and timers.now < self._revocable[1]
            and self._revocable[0].occupied == self.status.occupied
        ):
            line, self._revocable = self._revocable[0], None
            yield from self.game.sync(timers.now, self.status, self.game.position.parent)
            self.game.reopen()
            yield from self.game.note(Sign.CORRECTED, timers.now)
            self.detector.wait_for(line)
            self.detector.review(timers)

    def _note_pieces(self, status: Status) -> None:
        """Moves that the board misses can be caught up only if the pieces were in place before."""
        game = self.game
        if status.suspended:
            game.limits.pieces = "in-mode"
        elif not status.watching:
            return
        elif status.waiting and game.position.ply:
            game.limits.pieces = "displaced" if game.limits.pieces == "placed" else game.limits.pieces
        elif not status.wrong:
            game.limits.pieces = "placed"

    def _signal(self, status: Status, timers: Timers) -> gestures.Signal | None:
        game = self.game
        if game.result or game.may_be_over or game.limits.dictated or not status.begun:
            return None
        return self._kings.seen(status, timers)

    def _end_by(self, signal: gestures.Signal, timers: Timers) -> Iterator[Event]:
        game = self.game
        if self.status.wrong.bit_count() <= 2 and signal.line.ply:
            self._revocable = self.status.position, timers.now + REVOKE
        self.detector.wait_for(signal.line)
        yield from game.sync(timers.now, self.status, signal.line)
        game.declare(timers.now, signal.result)
        yield from game.sync(timers.now, self.status)
        self.detector.review(timers)

    def _touch(self, timers: Timers, enforced: bool) -> None:
        limits = self.game.limits
        if not enforced:
            limits.touched = None
            return
        status = self.status
        line, square = status.position, status.mismatch.lifted
        if limits.touched and limits.touched[0] is not line:
            limits.touched = None
        if not line.board.kings & status.occupied:  # Both kings in hand are a gesture, and no touch.
            self._gesture_lifts = {status.lifted_at[king] for king in chess.scan_forward(line.board.kings)}
            limits.touched = None if self._touched_at in self._gesture_lifts else limits.touched
        if square is not None and status.lifted_at[square] in self._gesture_lifts:
            return
        if limits.touched or square is None or status.holding or not limits.is_human(line):
            return
        may_move = any(limits.allows(line, option.move) for option in line.all_options(1 << square))
        if may_move and timers.reached(status.lifted_at[square] + TOUCH):
            limits.touched, self._touched_at = (line, square), status.lifted_at[square]

    def _time(self, timers: Timers, changed: Bitboard) -> Iterator[Event]:
        t, game, status = timers.now, self.game, self.status
        if clock := game.clock:
            self._untouched &= not (changed and changed != status.occupied)
            stands = self._untouched or status.waiting or self.way_back.lit or not status.watching
            clock.hold(t, "board", stands)
            if status.begun and status.position is game.position:
                clock.start(t)
        self.short_of_time, face, control = 0, game.face(t), game.start.control
        if face is None or control is None or game.result:
            return
        board = game.position.board
        for colour in chess.COLORS:
            left = face.white if colour else face.black
            runs_out = face.at + face.delay + left if colour == face.running else None
            if left <= low_time(control) or (runs_out and timers.reached(runs_out - low_time(control))):
                self.short_of_time |= status.position.board.kings & status.position.board.occupied_co[colour]
            # A move that is waiting to be shown has landed in time.
            if clock and runs_out and not status.holding and timers.reached(runs_out - 1e-6):
                game.declare(t, endings.loss(board, colour, "timeout"))
                yield from game.sync(t, self.status)
                self.short_of_time = 0
                return

    def _mistakes(self, t: float, *, excused: bool) -> Iterator[Event]:
        mistake, before = self.status.mismatch.mistake, self.mistake
        self.mistake = None
        if mistake and not (excused or self.way_back.lit) and not self.game.result and self.status.watching:
            why = self._why(*mistake)
            # Half of a castling may have been called something else before its other half came.
            news = not before or (why.reason != before.reason and why.reason.startswith("castling"))
            self.mistake = why if news else before
            played = self.game.scoresheet.played.line
            if why.reason.startswith("castling") and self.status.position is played.parent:
                self._castling = played
            if news:
                yield Illegal(t, why.reason, why.message)

    def _why(self, origin: chess.Square | None, square: chess.Square) -> Why:
        status, line = self.status, self.status.position
        if gestures.were_knocked_over(status):  # Nobody knows which of them has been put down.
            return Why("misplaced", sentences.MISPLACED)
        if line.parent and line.option and origin == line.option.move.to_square:
            passing = (
                0 < status.lifted_at[origin] - status.move_landed(line.ply) < gestures.passing_seconds(status)
            )
            # The piece only slid over a square that it may reach, so its move began on the one before.
            if passing and (why := why_illegal(line.parent.board, line.option.move.from_square, square)):
                return why
        why = sentences.explain(self.game, line, origin, square)
        return Why(why.reason, sentences.LOOKS_TURNED) if self.turned_play.suspected and not line.ply else why

    def _notices(self, t: float) -> Iterator[Event]:
        """Say each notice once, when it becomes true."""
        status = self.status
        board = status.position.board
        self.faults = {
            s: sentences.FAULTS[fault].fill(square=chess.square_name(s)) for s, fault in status.faults.items()
        }
        true = [message for square, message in self.faults.items() if not status.masked >> square & 1]
        if status.flooded:
            true.append(sentences.FLOATING)
        elif status.choices:
            true.append(sentences.UNSEEN if status.unseen else sentences.GUESSED)
        if (status.off_centre or status.wrong_pieces) and (request := sentences.tidying_request(status)):
            true.append(request)
        if status.upside_down and not self._upside_down_named:
            self._upside_down_named = True
            true.append(sentences.upside_down(status.upside_down))
        position = status.position
        if position.base is None:
            self._named = None
        elif position.base is not self._named and not all(map(in_camp, position.since(position.base.ply))):
            self._named = position.base
            true.append(irregular.mistake(position))
        for colour in chess.COLORS:
            if self.short_of_time & board.occupied_co[colour]:
                true.append(sentences.LOW_TIME[colour])
        for message in true:
            if message not in self._said:
                yield Notice(t, message)
        self._said = set(true)
