"""HTTP to lichess, with its errors and timeouts. The token leaves the process here and nowhere else."""

from __future__ import annotations

import asyncio
import contextlib
import ipaddress
import json
import math
import re
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator, Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

import aiohttp
from aiohttp.http_exceptions import HttpProcessingError
from pydantic import SecretStr

from firmware_host import __version__
from firmware_host.errors import Refused
from firmware_host.features.lichess.limits import Kind, Limits
from firmware_host.features.lichess.token import read_pasted
from firmware_host.words import Message, msg

MAX_BYTES = 256 * 1024  # This limits a reply or a line. The longest possible game takes 90 kB.
_LONGEST_PAUSE = 3600
_LONGEST_REASON = 200

Json = dict[str, object]
Form = Mapping[str, str]


class RequestError(Refused):
    """A request did not succeed. Its message is for the player, and never holds the token."""


class Denied(RequestError):
    """The token is expired, revoked or not allowed to play. Trying again is of no use."""


class RateLimited(RequestError):
    """lichess asked for a pause, and did not carry the request out."""


class Rejected(RequestError):
    """lichess understood the request, and said no."""

    def __init__(self, message: Message, status: int) -> None:
        super().__init__(message)
        self.status = status


class NoAnswer(RequestError):
    """There was no usable answer, so the request may or may not have been carried out."""


@dataclass(frozen=True, slots=True)
class Timeouts:
    """All are in seconds."""

    answer: float = 8.0  # A request is given up after this long.
    silence: float = 20.0  # A stream is dead after this long, because lichess sends a line every 7 s.
    seek_silence: float = 120.0  # A seek or a challenge has no stated keep-alive period.
    echo: float = 3.0  # The game's stream gets this long to show what is known to have happened.
    retry: float = 0.5  # The first reconnection waits this long, and each further one twice as long.
    pause: float = 60.0  # lichess asks for this pause after a 429.
    linger: float = 4.0  # lichess may pair a seek for 3 s after it was closed.
    overtake: float = 1.5  # A broadcast's push that takes longer is not waited for by a newer one.
    poll: float = 0.05  # Whatever waits on the board's clock looks at it this often.

    def backoff(self, failures: int, most: int) -> float:
        """The wait after this many failures in a row, up to `most` times the first."""
        return self.retry * min(1 << min(failures, 16), most)

    async def until(self, condition: Callable[[], bool], seconds: float = math.inf) -> bool:
        """Whether the condition came true in time."""
        clock = asyncio.get_running_loop().time
        end = clock() + seconds
        while not condition() and clock() < end:
            await asyncio.sleep(self.poll)
        return condition()


class Client:
    """Makes no request during a pause that lichess asked for, and none once denied.

    Requests go one at a time, except that the game's moves and stream, and a broadcast, wait for no other.
    """

    def __init__(
        self, url: str, token: SecretStr | None, now: Callable[[], float], timeouts: Timeouts
    ) -> None:
        self.timeouts = timeouts
        self.denial: asyncio.Future[Message] = asyncio.get_running_loop().create_future()
        self.url = checked_url(url)
        self._token = token.get_secret_value() if token else ""  # Only a login is made without one.
        self._limits = Limits(now)
        self._game_lock, self._side_lock = asyncio.Lock(), asyncio.Lock()
        self._session = aiohttp.ClientSession(
            headers={
                **({"Authorization": f"Bearer {self._token}"} if token else {}),
                "User-Agent": f"Boardlight/{__version__}",
            },
            cookie_jar=aiohttp.DummyCookieJar(),
            read_bufsize=MAX_BYTES // 2,  # aiohttp refuses a line of twice this size.
        )

    async def aclose(self) -> None:
        await self._session.close()

    def paused(self, kind: Kind) -> bool:
        return self._limits.wait(kind) > 0

    def must_be_welcome(self, kind: Kind) -> None:
        if self.paused(kind):
            raise self._rate_limited(kind)

    @property
    def ready(self) -> bool:
        """Whether a move would leave at once."""
        return not self.paused(Kind.MOVE) and not self._game_lock.locked()

    def holds_token(self, text: str) -> bool:
        return self._token in text

    async def wait(self, seconds: float, kind: Kind = Kind.OTHER) -> None:
        """Wait this long, and then until such requests are welcome again."""
        await asyncio.sleep(seconds)
        while self.paused(kind):
            await asyncio.sleep(self.timeouts.poll)

    async def get(self, path: str) -> Json:
        return await self._ask("GET", path, None, Kind.OTHER)

    async def post(self, path: str, body: Form | str | None = None, kind: Kind = Kind.OTHER) -> Json:
        return await self._ask("POST", path, body, kind)

    async def new_token(self, form: Form) -> SecretStr:
        """Exchange the code of a login."""
        try:
            token = (await self.post("/api/token", form)).get("access_token")
        except Rejected:
            raise Refused(
                msg("lichess did not accept this login: it may have expired. Log in again.")
            ) from None
        if not isinstance(token, str):
            raise NoAnswer(msg("lichess is not working at the moment."))
        return read_pasted(token)

    async def revoke(self) -> bool:
        """End the token on lichess. False if that has to be tried again."""
        try:
            await self._ask("DELETE", "/api/token", None, Kind.OTHER)
        except (NoAnswer, RateLimited):
            return False
        except (Denied, Rejected):
            pass  # It has expired, or was revoked on lichess's own page.
        return True

    def error_in_push(self, answer: Json) -> Message | None:
        """lichess answers a push with 200 even if it refuses the game."""
        match answer.get("games"):
            case [{"error": error}]:
                return msg("lichess said no: {reason}", reason=self._without_token(_flattened(error)))
            case [{"moves": int()}]:
                return None
        raise NoAnswer(msg("lichess is not working at the moment."))

    async def scopes(self) -> list[str]:
        """What the token is allowed to do."""
        token = self._token
        found = (await self._ask("POST", "/api/token/test", token, Kind.OTHER)).get(token)
        return str(found.get("scopes", "")).split(",") if isinstance(found, dict) else []

    @contextlib.asynccontextmanager
    async def stream(
        self, path: str, form: Form | None = None, kind: Kind = Kind.OTHER
    ) -> AsyncIterator[AsyncIterator[Json]]:
        """Open a stream of JSON lines, by POST if there is a form. Leaving the block closes it."""
        async with self._turn(kind):
            with _as_no_answer():
                async with asyncio.timeout(self.timeouts.answer):
                    response = await self._open("GET" if form is None else "POST", path, form, kind)
        try:
            async with contextlib.aclosing(_lines(response)) as lines:
                yield lines
        finally:
            response.close()

    @contextlib.asynccontextmanager
    async def _turn(self, kind: Kind) -> AsyncIterator[None]:
        if kind is Kind.PUSH:
            yield
        elif kind in (Kind.MOVE, Kind.GAME):
            async with self._game_lock:
                yield
        else:
            async with self._side_lock:
                await self.timeouts.until(lambda: not self._game_lock.locked(), self.timeouts.answer)
                yield

    async def _ask(self, method: str, path: str, body: Form | str | None, kind: Kind) -> Json:
        async with self._turn(kind):
            with _as_no_answer():
                async with (
                    asyncio.timeout(self.timeouts.answer),
                    await self._open(method, path, body, kind) as reply,
                ):
                    return {} if reply.status == 204 else _parsed(await _body(reply))

    async def _open(
        self, method: str, path: str, body: Form | str | None, kind: Kind
    ) -> aiohttp.ClientResponse:
        if self.denial.done():
            raise Denied(self.denial.result())
        self.must_be_welcome(kind)
        silence = self.timeouts.silence if method == "GET" else self.timeouts.seek_silence
        reached = True  # lichess also counts a request that is cancelled before its answer comes.
        try:
            response = await self._session.request(
                method,
                self.url + path,
                data=body,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=None, sock_read=silence),
            )
        except aiohttp.ClientError:
            reached = False
            raise
        finally:
            if reached:
                self._limits.count(kind)
        if 200 <= response.status < 300:
            return response
        async with response:
            raise await self._refusal(response, kind)

    async def _refusal(self, response: aiohttp.ClientResponse, kind: Kind) -> Exception:
        if response.status == 429:
            asked = response.headers.get("Retry-After", "")
            seconds = min(int(asked), _LONGEST_PAUSE) if asked.isdecimal() and len(asked) < 9 else 0
            self._limits.refused(kind, max(self.timeouts.pause, seconds))
            return self._rate_limited(kind)
        if response.status == 401:
            return self._deny(msg("lichess no longer accepts this login: it may have expired. Log in again."))
        if response.status < 400:
            return NoAnswer(msg("The address of lichess leads somewhere else. Check the board's network."))
        if response.status >= 500 or response.status == 408:
            return NoAnswer(msg("lichess is not working at the moment."))
        reason = await self._reason(response)
        if response.status == 403 and "scope" in reason.lower():
            return self._deny(missing_scope())
        return Rejected(msg("lichess said no: {reason}", reason=reason), response.status)

    async def _reason(self, response: aiohttp.ClientResponse) -> str:
        """The server's own words, less the token in case it repeats that."""
        try:
            error = _parsed(await _body(response)).get("error")
        except ValueError:
            error = None
        text = _flattened(error) if error else f"HTTP {response.status}"
        return self._without_token(text)

    def _without_token(self, text: str) -> str:
        return (text.replace(self._token, "…") if self._token else text)[:_LONGEST_REASON]

    def _rate_limited(self, kind: Kind) -> RateLimited:
        if kind is Kind.NEW_GAME and self._limits.was_refused(kind):  # lichess does not say which limit.
            return RateLimited(
                msg(
                    "lichess limits new games, both by the minute and by the day. "
                    "Try again in a minute, and if that fails, tomorrow."
                )
            )
        seconds = math.ceil(self._limits.wait(kind))
        return RateLimited(msg("lichess asks for a pause of {seconds} s.", seconds=seconds))

    def _deny(self, why: Message) -> Denied:
        if not self.denial.done():
            self.denial.set_result(why)
        return Denied(why)


def checked_url(url: str) -> str:
    """`url` without a closing slash, if a token is safe on the way there."""
    if not _safe(url):
        unsafe = msg(
            "The login would not be safe at the lichess address in the config. Use an https address."
        )
        raise Refused(unsafe.with_detail("lichess.url must be a plain https:// address"))
    return url.rstrip("/")


def _safe(url: str) -> bool:
    try:
        parts = urlsplit(url)
        if re.search(r"[\s\\@?#]", url) or not parts.hostname or parts.port == 0:
            return False
        if parts.scheme == "http":
            return parts.hostname == "localhost" or ipaddress.ip_address(parts.hostname).is_loopback
    except ValueError:
        return False
    return parts.scheme == "https"


def missing_scope() -> Message:
    return msg("This token may not play games. Make one with the permission board:play.")


@contextlib.contextmanager
def _as_no_answer() -> Iterator[None]:
    """aiohttp's errors carry the request's headers, and so the token: none may get past here."""
    try:
        yield
    except aiohttp.ClientSSLError:
        raise NoAnswer(
            msg("The secure connection to lichess failed. Check the board's date and its network.")
        ) from None
    except (aiohttp.ClientError, HttpProcessingError, OSError, ValueError, RecursionError):
        raise NoAnswer(msg("lichess does not answer. Check the board's network.")) from None


async def _lines(response: aiohttp.ClientResponse) -> AsyncGenerator[Json, None]:
    while True:
        with _as_no_answer():
            line = await response.content.readline()
            message = _parsed(line) if line.strip() else None
        if not line:
            return
        if message is not None:
            yield message
        await asyncio.sleep(0)  # A burst of lines must not hold up the lights.


async def _body(response: aiohttp.ClientResponse) -> bytes:
    body = b""
    while chunk := await response.content.read(MAX_BYTES):
        body += chunk
        if len(body) > MAX_BYTES:
            raise ValueError("the reply is too long")
    return body


def _parsed(text: bytes) -> Json:
    value = json.loads(text)
    if not isinstance(value, dict):
        raise ValueError("the reply is not a JSON object")
    return value


def _flattened(error: object) -> str:
    """A rejected form has a list of complaints for each field."""
    if isinstance(error, dict):
        error = list(error.values())
    if isinstance(error, list):
        return " ".join(map(_flattened, error))
    return " ".join(str(error).split())
