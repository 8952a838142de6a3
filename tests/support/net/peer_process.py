"""A server or client process that reads commands on stdin and reports status as JSON lines."""

import json
import os
import select
import sys
from collections import Counter

from prowess import net
from tests.support.net.arena_game import Arena, Bot, ReplicatedArena

TICK_RATE = 20
# Longer than any test, so that a CPU-starved process does not time out.
TIMEOUT_SECONDS = 600


def read_commands():
    """Yield the parent's next command, or None, once per tick, until stdin closes."""
    while True:
        if not select.select([0], [], [], 1 / TICK_RATE)[0]:
            yield None
        elif command := os.read(0, 100).decode().strip():
            yield command
        else:
            return


def report_status(**status):
    print(json.dumps(status), flush=True)


def run_server():
    with net.host(
        Arena(tick_rate=TICK_RATE), timeout=TIMEOUT_SECONDS, grace=TIMEOUT_SECONDS
    ) as server:
        report_status(code=str(server.join_code))
        for command in read_commands():
            server.paused |= command == "stop"
            server.update()
            report_status(distances=server.game.distances.tolist(), players=len(server.players))
            if command == "stop":
                report_status(tick=server.tick, checksum=server.world.checksum())


def run_client(code, identity):
    bot, last_tick = Bot(identity), None
    while True:
        with net.join(
            Arena(tick_rate=TICK_RATE), code, identity=identity, timeout=TIMEOUT_SECONDS
        ) as client:
            try:
                for command in read_commands():
                    last_tick = int(command) if command else last_tick
                    client.update(bot())
                    if client.actor is not None:
                        report_status(seat=client.seat, actor=client.actor.id, **vars(client.stats))
                    if client.confirmed_tick == last_tick:
                        client.rewind()
                        report_status(tick=client.tick, checksum=client.world.checksum())
                return
            except net.Disconnected as error:
                # The QUIC handshake times out after 10 s, which a CPU-starved process can exceed.
                if "Could not join" not in str(error):
                    raise


def run_replicating_session(code=None, identity=None):
    """Host or join. Report the visible state, and the cues that have not been withdrawn."""
    game = ReplicatedArena(tick_rate=TICK_RATE)
    if code is None:
        session = net.host(game, timeout=TIMEOUT_SECONDS, grace=TIMEOUT_SECONDS)
        report_status(code=str(session.join_code))
    else:
        session = net.join(game, code, identity=identity, timeout=TIMEOUT_SECONDS)
    input_source, cue_names = net.Input, {}
    with session:
        for command in read_commands():
            if command:
                input_source = Bot(identity) if command == "play" else net.Input
            update = session.update(input_source() if code else None)
            cue_names |= {cue_id: f"{cue.cue} {cue.kind}" for cue_id, cue in update.cues}
            for cue_id in update.withdrawn:
                del cue_names[cue_id]
            actors = session.world.actors
            report_status(
                player_count=len(session.players),
                distances=game.distances.tolist() if code is None else None,
                numbers=actors.number.tolist(),
                positions=actors.position.tolist(),
                health=actors["Health"].tolist(),
                cue_counts=Counter(cue_names.values()),
            )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--replication"]:
        run_replicating_session(*sys.argv[2:])
    else:
        run_server() if len(sys.argv) == 1 else run_client(*sys.argv[1:])
