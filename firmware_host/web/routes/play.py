"""The state, a new game, what a player may ask for during one, and the settings."""

from __future__ import annotations

import asyncio

from aiohttp import web

from firmware_host.daemon.settings import Settings
from firmware_host.game import commands
from firmware_host.opponents.service import Opponent
from firmware_host.storage.pgn_out import to_pgn
from firmware_host.web.api import body, done, fields, hub_of, paired_only, service_of
from firmware_host.web.new_game import NewGame
from firmware_host.web.validate import checked

# The other commands speak for an engine, a server or the daemon, so no request may send them.
_PLAYERS_OWN = (
    commands.Promote,
    commands.Choose,
    commands.Takeback,
    commands.Resign,
    commands.Draw,
    commands.Pause,
)

routes = web.RouteTableDef()


@routes.get("/api/state")
async def state(request: web.Request) -> web.Response:
    return done(request)


@routes.post("/api/games")
async def new_game(request: web.Request) -> web.Response:
    wish = await body(request, NewGame)
    hub_of(request).submit(commands.Start(record=wish.record()))
    return done(request)


@routes.post("/api/game/{kind:" + "|".join(command.kind for command in _PLAYERS_OWN) + "}")
async def command(request: web.Request) -> web.Response:
    hub_of(request).submit(await body(request, commands.KINDS[request.match_info["kind"]]))
    return done(request)


@routes.post("/api/game/hint")
async def hint(request: web.Request) -> web.Response:
    move = await service_of(request, Opponent).hint()
    return web.json_response({"uci": move.uci()})


@routes.get("/api/game.pgn")
async def pgn(request: web.Request) -> web.Response:
    text = await asyncio.to_thread(to_pgn, hub_of(request).view.record)
    return _download(text, "application/x-chess-pgn", "game.pgn")


@routes.get("/api/trace.jsonl")
@paired_only
async def trace(request: web.Request) -> web.Response:
    return _download(hub_of(request).trace(), "application/jsonl", "boardlight-trace.jsonl")


@routes.patch("/api/settings")
async def change_settings(request: web.Request) -> web.Response:
    changes = await fields(request)
    hub = hub_of(request)
    hub.configure(checked(hub.settings.model_dump() | changes, Settings))
    return done(request)


def _download(text: str, kind: str, name: str) -> web.Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return web.Response(text=text, content_type=kind, headers=headers)
