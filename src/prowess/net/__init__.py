"""Multiplayer: an authoritative server, and clients that predict.

By default each client receives only what it may see, and predicts only its own actor.
"""

from prowess.net.client import Client
from prowess.net.cue_reconciliation import Update
from prowess.net.game import Game, Player
from prowess.net.game_messages import Message
from prowess.net.hosting import Host, JoinCode, Listener, host, join
from prowess.net.inputs import Input, Request
from prowess.net.offline import play_offline
from prowess.net.server import Server
from prowess.net.session import Session
from prowess.net.transport import ClientTransport, Closed, Disconnected, Opened, Received, Transport

__all__ = [
    "Client",
    "ClientTransport",
    "Closed",
    "Disconnected",
    "Game",
    "Host",
    "Input",
    "JoinCode",
    "Listener",
    "Message",
    "Opened",
    "Player",
    "Received",
    "Request",
    "Server",
    "Session",
    "Transport",
    "Update",
    "host",
    "join",
    "play_offline",
]
