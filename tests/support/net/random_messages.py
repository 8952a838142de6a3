"""Seeded generators of valid and corrupt messages."""

from prowess.net.messages import (
    MAX_AIM,
    PROTOCOL_VERSION,
    Command,
    Disconnect,
    Frames,
    Hello,
    Inputs,
    Ping,
    Pong,
    Rejection,
    Resync,
    State,
    Welcome,
)
from tests.support.net.memory_network import TOKEN


def generate_command(rng):
    def generate_target():
        extent = rng.choice([3, 500, MAX_AIM])
        point = (rng.randint(-extent, extent), rng.randint(-extent, extent))
        return rng.choice([(), (rng.randint(1, rng.choice([2**28, 2**63 - 1])),), point])

    move = (rng.randint(-63, 63), rng.choice([0, 63]))
    requests = tuple((rng.randrange(5), generate_target()) for _ in range(rng.choice([0, 0, 1, 3])))
    return rng.choice([Command(), Command(rng.randrange(2), move, generate_target(), requests)])


def generate_message(rng):
    count, number = rng.randint(1, 16), rng.choice([1, 300, 2**63 - 1])
    seats = rng.sample(range(64), 3)
    frames = tuple({s: generate_command(rng) for s in rng.sample(seats, 2)} for _ in range(count))
    return rng.choice(
        [
            Hello(PROTOCOL_VERSION, TOKEN, "näme", "c" * 64, ""),
            Inputs(number, tuple(generate_command(rng) for _ in range(count))),
            Frames(number, frames, rng.choice([None, 0, 2**64 - 1])),
            State(number, dict.fromkeys(seats, number), rng.randbytes(9)),
            *(Ping(number), Pong(number, 0, 5), Resync(number)),
            *(Disconnect(), Welcome(3, 10_000), Rejection("no")),
        ]
    )


def mutate_bytes(rng, data):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        offset = rng.randrange(len(data) + 1)
        data[offset : offset + rng.choice([0, 1, 1, 1, 4, 999])] = rng.choice(
            [b"", b"\xff" * 11, rng.randbytes(1), rng.randbytes(1), rng.randbytes(5)]
        )
    return bytes(data)
