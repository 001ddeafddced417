"""The stored games: list, step through, download, upload, and put on the board."""

from __future__ import annotations

import asyncio
from contextlib import aclosing

from aiohttp import web
from pydantic import Field

from firmware_host.errors import Refused
from firmware_host.game.record import MAX_LEVEL, MAX_PLIES, Player, Side, Value
from firmware_host.storage import limits, on_the_wood, viewing
from firmware_host.storage.line import Line
from firmware_host.storage.pgn_text import one_line
from firmware_host.storage.service import Storage
from firmware_host.storage.spelling import are_letters, is_encoding
from firmware_host.web.api import Rejected, body, done, hub_of, language_of, service_of, upload
from firmware_host.web.limits import STALL_SECONDS
from firmware_host.words import msg

routes = web.RouteTableDef()
_GAME = "/api/library/{id:[0-9]{1,18}}"


class Play(Value):
    ply: int = Field(default=0, ge=0, le=MAX_PLIES)


class TakeOver(Value):
    side: Side | None = None
    level: int = Field(default=Player.model_fields["level"].default, ge=1, le=MAX_LEVEL)


class Continue(TakeOver):
    ply: int | None = Field(default=None, ge=0, le=MAX_PLIES)


@routes.get("/api/library")
async def listing(request: web.Request) -> web.Response:
    before = request.query.get("before", "")
    if before and not (before.isascii() and before.isdigit() and len(before) <= 18):
        raise Rejected(400, msg("There is no such game."), field="before")
    data_dir = hub_of(request).data_dir
    return web.json_response(await asyncio.to_thread(viewing.page, data_dir, int(before) if before else None))


@routes.get("/api/library.pgn")
async def download_all(request: web.Request) -> web.StreamResponse:
    async with aclosing(service_of(request, Storage).transfers.download()) as chunks:
        chunk = await anext(chunks, b"")
        response = web.StreamResponse(headers=_attachment("boardlight.pgn"))
        await response.prepare(request)
        try:
            while chunk and request.method != "HEAD":
                await asyncio.wait_for(response.write(chunk), STALL_SECONDS)
                chunk = await anext(chunks, b"")
        except (Refused, TimeoutError, ConnectionError):
            if request.transport:  # too late for a status, and part of a file must not look whole
                request.transport.abort()
    return response


@routes.post("/api/library")
async def upload_file(request: web.Request) -> web.Response:
    name = one_line(request.query.get("name", ""))[:100] or "PGN"
    encoding, letters = request.query.get("encoding") or None, request.query.get("letters") or None
    if encoding and not is_encoding(encoding):
        raise Rejected(400, msg("That encoding is unknown. Try windows-1250."), field="encoding")
    if letters and not are_letters(letters):
        wanted = msg("Give five different capitals for king, queen, rook, bishop and knight, such as KDTLS.")
        raise Rejected(400, wanted, field="letters")
    if (request.content_length or 0) > limits.UPLOAD_BYTES:
        raise Rejected(413, limits.too_large(name, limits.UPLOAD_BYTES))
    outcome = await service_of(request, Storage).transfers.upload(
        upload(request, limits.UPLOAD_BYTES),
        name=name,
        encoding=encoding,
        letters=letters,
        language=language_of(request),
    )
    return web.json_response(outcome, status=409 if "error" in outcome else 200)


@routes.get(_GAME)
async def step_through(request: web.Request) -> web.Response:
    line = await _line(request)
    return await asyncio.to_thread(lambda: web.json_response(viewing.steps(line)))


@routes.get(_GAME + ".pgn")
async def download(request: web.Request) -> web.Response:
    name = f"boardlight-{request.match_info['id']}.pgn"
    return web.Response(body=(await _pgn(request)).encode(), headers=_attachment(name))


@routes.post(_GAME + "/play")
async def play(request: web.Request) -> web.Response:
    wish, line = await body(request, Play), await _line(request)
    record, before = await asyncio.to_thread(on_the_wood.script, line, _within(line, wish.ply))
    on_the_wood.play_through(hub_of(request), record, before)
    return done(request)


@routes.post(_GAME + "/continue")
async def continue_stored(request: web.Request) -> web.Response:
    wish, line = await body(request, Continue), await _line(request)
    ply = len(line.moves) if wish.ply is None else _within(line, wish.ply)
    plies = range(line.stretch(ply).start, ply)
    record = await asyncio.to_thread(
        lambda: on_the_wood.continuation(line.record(plies), len(plies), wish.side, wish.level)
    )
    on_the_wood.start(hub_of(request), record)
    return done(request)


@routes.post("/api/library/continue")
async def take_over(request: web.Request) -> web.Response:
    """From where the pieces stand in a game that is being played through."""
    wish, hub = await body(request, TakeOver), hub_of(request)
    view = hub.view
    if not view.record.has("script"):
        raise Refused(msg("No stored game is being played through."))
    on_the_wood.start(hub, on_the_wood.continuation(view.record, view.played, wish.side, wish.level))
    return done(request)


async def _pgn(request: web.Request) -> str:
    text = await asyncio.to_thread(viewing.pgn, hub_of(request).data_dir, int(request.match_info["id"]))
    if text is None:
        raise Rejected(404, msg("There is no such game."))
    return text


async def _line(request: web.Request) -> Line:
    return await asyncio.to_thread(viewing.line_of, await _pgn(request))


def _within(line: Line, ply: int) -> int:
    if ply > len(line.moves):
        raise Rejected(400, msg("The game does not have that many moves."), field="ply")
    return ply


def _attachment(name: str) -> dict[str, str]:
    return {
        "Content-Type": "application/x-chess-pgn; charset=utf-8",
        "Content-Disposition": f'attachment; filename="{name}"',
    }
