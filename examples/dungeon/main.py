"""Ember Crypt, a dungeon crawler on Arcade."""

import argparse
import secrets
from functools import partial
from pathlib import Path

import platformdirs
from game import Dungeon
from window import DungeonWindow

from prowess import net


def start_session(options, identity):
    game = Dungeon(options.seed)
    if options.join:
        return net.join(game, options.join, identity=identity)
    if not options.host:
        return net.play_offline(game)
    server = net.host(game, options.listen, options.port, plays=True)
    print(f"To join: python {__file__} --join {server.join_code}", flush=True)
    return server


if __name__ == "__main__":
    save_path = platformdirs.user_data_path("prowess") / "dungeon.prowess"
    parser = argparse.ArgumentParser(description=__doc__)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--host", action="store_true", help="play, and print a join code")
    mode.add_argument("--join", metavar="CODE", help="join a host")
    parser.add_argument("--listen", default="127.0.0.1", help="0.0.0.0 accepts other machines")
    parser.add_argument("--port", type=int, default=0, help="the UDP port of --host")
    parser.add_argument("--seed", type=int, help="the seed of all rolls")
    parser.add_argument("--save", type=Path, default=save_path, help="the file of F5 and F9")
    options, identity = parser.parse_args(), secrets.token_urlsafe()
    try:
        window = DungeonWindow(partial(start_session, options, identity), options.save)
    except (OSError, ValueError) as error:
        parser.exit(1, f"{error}\n")
    try:
        window.run()
    finally:
        window.session.close()
