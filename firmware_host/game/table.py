"""The board and the game on it. Readings, commands and times go in; events and a view come out."""

from __future__ import annotations

import math
from collections.abc import Callable

import chess
from chess import Bitboard

from firmware_host import identity
from firmware_host.errors import Refused
from firmware_host.game import commands, orders, sentences
from firmware_host.game.events import Event, Lights, NewGame, Notice, Replaced, Sensed
from firmware_host.game.game import Game, followed
from firmware_host.game.lighting import game_layers
from firmware_host.game.limits import GameLimits
from firmware_host.game.record import BoardState, Reason, Record
from firmware_host.game.referee import Referee
from firmware_host.game.scoresheet import Sign
from firmware_host.game.view import View, view_of
from firmware_host.inference.detector import MoveDetector
from firmware_host.inference.explanation import Explanation
from firmware_host.inference.line import Line
from firmware_host.inference.status import Habits
from firmware_host.inference.tuning import DEFAULT_TUNING, Tuning
from firmware_host.lights.layers import flatten
from firmware_host.lights.roles import Role
from firmware_host.sensing.debounce import Reading, turned
from firmware_host.sensing.timers import Timers, earliest
from firmware_host.words import msg

MAX_OVERLAYS = 16
# Nothing else is lit during a tournament game: to show a check or an illegal move would be help.
_TOURNAMENT_ROLES = (Role.RESULT, Role.CHOICE)
# With these commands the players say what they meant. Those that give a result say it by that.
_SIGNS: dict[type[commands.Command], Sign] = {
    commands.Promote: Sign.CHOSEN,
    commands.Choose: Sign.CHOSEN,
    commands.Repair: Sign.CHOSEN,
    commands.Takeback: Sign.TAKEN_BACK,
}


class Table:
    """Timers run at their own times, however late it is advanced: a trace replays to the same events."""

    def __init__(
        self,
        record: Record | None = None,
        tuning: Tuning = DEFAULT_TUNING,
        *,
        explaining: bool = False,
        new_id: Callable[[], str] = identity.new_id,
    ) -> None:
        self.now = -math.inf
        self._new_id = new_id
        self._game = Game(self._identified(record or Record(), "resumed"), BoardState(), new_id)
        self._detector = MoveDetector(self._game.position, self._game.limits, tuning, explaining=explaining)
        self._referee = Referee(self._game, self._detector)
        self._number = 0
        self._options = commands.Options()
        self._dead: Bitboard = 0  # Like `_raw`, it is in the squares of the board as built, not as turned.
        self._raw: Reading | None = None
        self._overlays: dict[str, commands.Overlay] = {}
        self._hint: Line | None = None
        self._lights: dict[chess.Square, Role] = {}
        self._due: float | None = None
        self._view: View | None = None

    @property
    def deadline(self) -> float | None:
        return earliest(self._due, self._detector.deadline)

    @property
    def view(self) -> View:
        if self._view is None:
            self._view = view_of(self._number, self._referee, self._lights, max(self.now, 0.0), self._options)
        return self._view

    @property
    def at_rest(self) -> bool:
        """Whether `snapshot` would leave out little or nothing."""
        status = self._detector.status
        return status.settled >= status.line.ply and status.raw == status.position.occupied

    def explain(self) -> list[Explanation]:
        """The hypotheses that are alive, best first. Only a table that is `explaining` lists their costs."""
        return self._detector.explain()

    def snapshot(self) -> list[commands.Command]:
        """The commands that bring a new table to about where this one is."""
        view = self.view
        game: commands.Command = commands.Start(record=view.record, reason="resumed")
        if self._detector.status.begun:
            game = commands.Resume(record=view.stored, board=view.board_state)
        habits = self._detector.habits
        learnt = [] if habits == Habits() else [commands.Learnt(habits=habits)]
        rules: list[commands.Command] = [commands.Tournament()] if view.tournament else []
        rules += [commands.AppPlay()] if self._referee.app_play else []
        mask = commands.Mask(squares=self._dead)
        return [self._options, mask, *learnt, game, *rules, *self._overlays.values()]

    def advance(self, t: float) -> list[Event]:
        events: list[Event] = []
        while (due := self.deadline) is not None and due <= t:
            events += self._step(due)
        if self._game.clock and t != self.now:
            self._view = None
        self.now = t
        return events

    def sense(
        self, t: float, occupied: Bitboard, white: Bitboard | None = None, pieces: str | None = None
    ) -> list[Event]:
        events = self.advance(t)
        first, self._raw = self._raw is None, Reading.of(occupied, white, pieces)
        self._detector.read(t, self._raw.turned() if self._options.turned else self._raw)
        return events + self._step(t) if first else events

    def command(self, t: float, command: commands.Command) -> list[Event]:
        """Raises `Refused`, with nothing changed. Advance to `t` first, or a refusal loses those events."""
        events = self.advance(t)
        game, detector = self._game, self._detector
        match command:
            case commands.Start() | commands.Resume():
                if why := self._referee.why_not_begin(command.record):
                    raise Refused(why)
                events += self._begin(command)
                self._overlays = {k: v for k, v in self._overlays.items() if not (v.exclusive or v.helps)}
            case commands.Options():
                events += self._set_options(command)
            case commands.Tournament():
                self._referee.tournament = command.on
                self._withdraw_forbidden_help()
            case commands.AppPlay():
                self._referee.app_play = command.on
                self._withdraw_forbidden_help()
            case commands.SensorsLost():
                self._raw = None
                detector.lose_sensors()
            case commands.Learnt():
                detector.adopt(command.habits)
            case commands.Mask():
                self._dead = command.squares
            case commands.Overlay():
                self._set_overlay(command)
            case commands.WayBack():
                if commands.WayBack.kind not in orders.accepted(game, detector.status):
                    raise Refused(msg("That choice is no longer open."))
                self._referee.way_back.ask(lit=command.lit)
            case commands.Hint():
                self._check_help()
                if game.position is game.line and command.fen == game.line.board.fen():
                    self._hint = followed(game.line, (command.uci,))
            case _:
                line = orders.carry_out(t, command, game, detector)
                events += game.sync(t, detector.status, line)
                if isinstance(command, commands.Reply | commands.Follow):
                    detector.limits_changed()
                elif sign := _SIGNS.get(type(command)):
                    events += game.note(sign, t)
        self._configure()
        return events + self._step(t)

    def _configure(self) -> None:
        suspended = any(overlay.exclusive for overlay in self._overlays.values())
        masked = turned(self._dead) if self._options.turned else self._dead
        self._detector.configure(masked=masked, suspended=suspended)

    def _set_options(self, options: commands.Options) -> list[Event]:
        """A game that was played turned round from its first move is read again, the right way round."""
        turning, self._options = options.turned != self._options.turned, options
        if not turning:
            return []
        game, detector = self._game, self._detector
        detector.turn()
        if (line := self._referee.turned_play.read_again(game, self.now)) is None:
            return []
        detector.wait_for(line)
        return [*game.sync(self.now, detector.status, line), *game.note(Sign.CORRECTED, self.now)]

    def _withdraw_forbidden_help(self) -> None:
        if self._referee.why_no_help:
            self._overlays = {name: each for name, each in self._overlays.items() if not each.helps}
            self._hint = None

    def _check_help(self) -> None:
        if why := self._referee.why_no_help:
            raise Refused(why)

    def _set_overlay(self, overlay: commands.Overlay) -> None:
        if overlay.lights is None:
            self._overlays.pop(overlay.name, None)
            return
        if overlay.helps:
            self._check_help()
        others = (other for other in self._overlays.values() if other.name != overlay.name)
        if overlay.exclusive and any(other.exclusive for other in others):
            raise Refused(orders.BUSY)
        if overlay.name not in self._overlays and len(self._overlays) >= MAX_OVERLAYS:
            raise Refused(msg("The board is showing too many things at once."))
        self._overlays[overlay.name] = overlay

    def _identified(self, record: Record, reason: Reason) -> Record:
        """A game on lichess has the same id however often it is joined."""
        if record.id and reason in ("resumed", "brought-back"):
            return record
        game_id = identity.derived_id("lichess", record.link) if record.link else self._new_id()
        return record.model_copy(update={"id": game_id})

    def _begin(self, command: commands.Start | commands.Resume) -> list[Event]:
        record, reason = command.record, command.reason
        if isinstance(command, commands.Resume):
            game = Game(self._identified(record, reason), command.board, self._new_id)
            game.limits.brought_back = reason == "brought-back"
            self._detector.resume(game.where_pieces_may_stand(), game.limits, guessed=game.guessed)
        else:
            source = record.model_copy(update={"id": record.origin.game if record.origin else ""})
            board = BoardState(source=source if reason == "continued" else None)
            game = Game(self._identified(record, reason), board, self._new_id)
            self._detector.begin(game.position, game.limits)
        begun = self._replace(game, reason)
        earlier = [each for each in begun.to_store if reason == "brought-back" and each.id == record.id]
        return [begun, *(Replaced(self.now, each) for each in earlier)]

    def _rematch(self, begin: Callable[[Line, GameLimits], None]) -> NewGame:
        game = Game(self._identified(self._referee.rematch(), "new"), BoardState(rematch=True), self._new_id)
        begin(game.line, game.limits)
        return self._replace(game, "new")

    def _replace(self, game: Game, reason: Reason) -> NewGame:
        sheet, shown = self._game.scoresheet, self._game.shown(self.now)
        self._game, self._hint = game, None
        self._referee = Referee(game, self._detector, self._referee)
        self._number += 1
        return NewGame(self.now, sheet.as_played(shown).record, reason, game.start.id, sheet.closed(shown))

    def _step(self, t: float) -> list[Event]:
        before, self.now, self._view = Timers(self.now), t, None
        timers, events = Timers(t), list[Event]()
        if self._referee.gives_way:  # The new game must see the piece go up, so it begins just before that.
            events.append(self._rematch(self._detector.begin))
            self._detector.step(before)
        was = self._detector.occupied
        if changed := self._detector.step(timers):
            occupied = self._detector.occupied
            events.append(Sensed(t, occupied, changed & was & occupied))
        events += self._referee.review(timers, changed, self._options)
        if self._referee.set_up_again:
            events.append(self._rematch(self._detector.begin_again))
            if self._detector.status.pieces and self._game.start.fen != chess.STARTING_FEN:
                events.append(
                    Notice(t, sentences.CHESS960 if self._game.start.chess960 else sentences.FROM_HERE)
                )
            self._detector.step(timers)
            events += self._referee.review(timers, 0, self._options)
        if self._detector.status.turned_round:
            events += self._set_options(self._options.model_copy(update={"turned": not self._options.turned}))
            self._configure()
            return [*events, Notice(t, sentences.TURNED), *self._step(t)]
        self._due = timers.due
        if self._hint and self._hint.parent is not self._game.line:
            self._hint = None  # A hint that has been used must not come back with a takeback.
        if (lights := self._compose_lights()) != self._lights:
            self._lights = lights
            events.append(Lights(t, lights))
        return events

    def _compose_lights(self) -> dict[chess.Square, Role]:
        lights: dict[chess.Square, Role] = {}
        status, options, hint = self._detector.status, self._options, self._hint
        if status.watching and self._referee.way_back.lit:
            lights = flatten(self._referee.way_back.lights(status))
        elif status.watching:
            level = options.help_white if status.position.board.turn else options.help_black
            layers = game_layers(
                self._game,
                status,
                "targets" if level == "warnings" and self._referee.why_no_help else level,
            )
            if hint and hint.option and hint.parent is status.line:
                layers[Role.HINT] = hint.option.squares
            layers[Role.LOW_TIME] = self._referee.short_of_time
            if self._referee.tournament and status.begun and not status.waiting:
                layers = {role: layers[role] for role in _TOURNAMENT_ROLES if role in layers}
            lights = flatten(layers)
        for overlay in sorted(self._overlays.values(), key=lambda overlay: overlay.priority):
            illegal = {square: role for square, role in lights.items() if role is Role.ILLEGAL}
            lights |= (overlay.lights or {}) | illegal
        return lights
