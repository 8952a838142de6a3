"""Hosting and joining over QUIC, using a join code."""

import base64
import hmac
import ipaddress
import os
import re
import secrets
import socket
import time
from types import ModuleType
from typing import Any, NamedTuple, Self

from prowess import extras
from prowess.arguments import check_number
from prowess.net.client import Client
from prowess.net.cue_reconciliation import Update
from prowess.net.game import Game
from prowess.net.router import Router
from prowess.net.server import Server

_JOIN_CODE_PATTERN = re.compile(
    r"\[?([\w.:%-]{1,253}?)\]?:(\d{1,5})/([\w-]{43})([\w-]{22})", re.ASCII
)


class JoinCode(NamedTuple):
    """A server's address, certificate fingerprint and access token. `str` returns the code."""

    address: str
    port: int
    fingerprint: bytes
    token: str

    def __str__(self) -> str:
        address = f"[{self.address}]" if ":" in self.address else self.address
        fingerprint = base64.urlsafe_b64encode(self.fingerprint).decode().rstrip("=")
        return f"{address}:{self.port}/{fingerprint}{self.token}"

    @classmethod
    def parse(cls, text: str) -> JoinCode:
        # A pasted code may contain line breaks or quotes.
        code = "".join(str(text).split()).strip("'\"`")
        match = _JOIN_CODE_PATTERN.fullmatch(code)
        if not match or not 0 < int(match[2]) < 65536:
            # The code is a secret, so the message reports only its length.
            raise ValueError(
                f"Invalid join code of {len(code)} characters. Expected ADDRESS:PORT/ followed by "
                "65 characters. Copy the complete code from the host."
            )
        return cls(match[1], int(match[2]), base64.urlsafe_b64decode(match[3] + "="), match[4])


class Host(Server):
    """A server on QUIC."""

    join_code: JoinCode


def _import_quic() -> ModuleType:
    extras.require_extra("net", "aioquic", "cryptography")
    from prowess.net import quic

    return quic


def _get_host_address() -> str:
    """Return this computer's name, or its IP address if a join code cannot contain the name."""
    name = socket.gethostname()
    if re.fullmatch(r"[\w.-]{1,253}", name, re.ASCII):
        return name
    try:
        addresses = [str(info[4][0]) for info in socket.getaddrinfo(name, 0, socket.AF_INET)]
    except OSError:
        return name.encode("idna").decode()
    return min(addresses, key=lambda address: ipaddress.ip_address(address).is_loopback)


FilePath = str | os.PathLike[str]


def _listen(address: str, port: int, credentials_path: FilePath | None) -> tuple[Any, JoinCode]:
    quic = _import_quic()
    from prowess.net.credentials import load_credentials

    credentials = load_credentials(credentials_path)
    transport = quic.QuicServerTransport(address, port, credentials)
    is_wildcard = ipaddress.ip_address(transport.address).is_unspecified
    host_name = _get_host_address() if is_wildcard else address.encode("idna").decode()
    return transport, JoinCode(host_name, transport.port, transport.fingerprint, credentials.token)


def host(
    game: Game,
    address: str = "127.0.0.1",
    port: int = 0,
    *,
    credentials: FilePath | None = None,
    **options: Any,
) -> Host:
    """Start a server. `options` are those of `Server`.

    The file `credentials` keeps its certificate and token, and so its join code, across restarts.
    """
    transport, code = _listen(address, port, credentials)
    try:
        server = Host(game, transport, code.token, **options)
    except BaseException:
        transport.close()
        raise
    server.join_code = code
    return server


class Listener:
    """Several matches behind one port. The arguments are those of `host`."""

    def __init__(
        self, address: str = "127.0.0.1", port: int = 0, *, credentials: FilePath | None = None
    ) -> None:
        transport, self._code = _listen(address, port, credentials)
        self._router = Router(transport)
        self._matches: list[Host] = []
        self._start_time: float | None = None
        self._now = 0.0

    @property
    def matches(self) -> list[Host]:
        """The matches that have not been closed."""
        return [match for match in self._matches if not match._is_closed]

    def host(self, game: Game, name: str | None = None, **options: Any) -> Host:
        """Start a match with its own join code. With `credentials`, a `name` fixes the code."""
        name = secrets.token_urlsafe(16) if name is None else name
        digest = hmac.digest(self._code.token.encode(), name.encode(), "sha256")
        token = base64.urlsafe_b64encode(digest[:16]).decode().rstrip("=")
        transport = self._router.add_match(token)
        try:
            match = Host(game, transport, token, **options)
        except BaseException:
            transport.close()
            raise
        match.join_code = self._code._replace(token=token)
        self._matches = [*self.matches, match]
        return match

    def update(self, now: float | None = None) -> dict[Host, Update]:
        """Update every match, without blocking. Call it instead of their own `update`."""
        now = time.monotonic() if now is None else check_number(now, "now")
        if self._start_time is None:
            self._start_time = now
        self._now = max(self._now, now - self._start_time)
        self._router.route_events(self._now)
        updates = {match: match.update(now=now) for match in self.matches}
        self._router.transport.flush(self._now)
        return updates

    def close(self) -> None:
        for match in self.matches:
            match.close()
        self._router.transport.flush(self._now)
        self._router.transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def join(game: Game, code: JoinCode | str, **options: Any) -> Client:
    """Return a client that connects during `update`. `options` are those of `Client`."""
    code = code if isinstance(code, JoinCode) else JoinCode.parse(code)
    transport = _import_quic().QuicClientTransport(code.address, code.port, code.fingerprint)
    try:
        return Client(game, transport, code.token, **options)
    except BaseException:
        transport.close()
        raise
