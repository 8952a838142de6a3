"""A game with private state, join data and messages. Even and odd seats are on opposing teams."""

from functools import cache
from pathlib import Path
from typing import ClassVar

import prowess
from prowess import net

ASSET_DIRECTORY = Path(__file__).with_name("outpost")


@cache
def load_outpost_catalog():
    return prowess.load(ASSET_DIRECTORY)


class Outpost(net.Game):
    tick_rate = 30
    abilities = ("Strike", "Shout", "Meditate")
    request_values: ClassVar = {"Strike": {"Charge": (0, 10)}}
    join_type = str | None
    client_messages: ClassVar = {"chat": str, "whisper": tuple[int, str], "ready": None}
    server_messages: ClassVar = {"chat": tuple[str, str]}

    def __init__(self):
        self.received_messages = []

    def make_world(self):
        return prowess.World(self.load_catalog(), threads=1)

    def load_catalog(self):
        return load_outpost_catalog()

    def check_join(self, world, data):
        is_taken = data is not None and data in self.join_data.values()
        return "That name is taken." if is_taken else None

    def join(self, world, seat):
        return world.spawn("Hero", (0, seat), team=1 + seat % 2)

    def receive(self, world, player, message):
        self.received_messages.append(message)
        name = self.join_data[player.seat]
        if message.name == "chat":
            self.send("chat", (name, message.value))
        elif message.name == "whisper":
            self.send("chat", (name, message.value[1]), seats=[message.value[0]])


def create_game_class(**members):
    return type("CustomOutpost", (Outpost,), members)
