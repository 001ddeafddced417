"""The real server, in this process, around any Hub."""

import contextlib

import aiohttp

from firmware_host.config import Web
from firmware_host.web.server import serving

# A proxy's header. It makes a request on loopback count as coming from another device.
ELSEWHERE = {"X-Forwarded-For": "192.0.2.7"}


@contextlib.asynccontextmanager
async def served(hub, **config):
    """Yields the page's URL, on a free loopback port."""
    async with serving(hub, Web(port=0, **config)) as address:
        yield address.url


def session(url, *, elsewhere=False):
    jar = aiohttp.CookieJar(unsafe=True)  # it keeps cookies from a numeric address too
    return aiohttp.ClientSession(url, headers=ELSEWHERE if elsewhere else None, cookie_jar=jar)


@contextlib.asynccontextmanager
async def client(hub, *, elsewhere=False):
    """Yields an HTTP session with a new server: the board's own computer, or a phone that is not paired."""
    async with served(hub) as url, session(url, elsewhere=elsewhere) as http:
        yield http
