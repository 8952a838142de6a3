"""Steady traffic for each of eight players, over QUIC on loopback, in simulated time.

Every player's stick and aim change at every tick. Bytes are counted at a relay that delays and
loses packets, with their IP, UDP and QUIC headers, retransmissions and lost packets.
"""

from benchmarks.measure import format_target_status, print_table
from prowess import net
from tests.support.net.arena_game import Arena, Bot
from tests.support.net.lossy_relay import Relay

PLAYER_COUNT = 8
WARMUP_SECONDS, TIMED_SECONDS = 1, 2
TARGET_KB_PER_SECOND = 10.0
LOSSY_LINK = {"round_trip": 0.15, "jitter": 0.025, "loss": 0.1}


def measure_traffic(enemy_count: int, link: dict[str, float]) -> tuple[float, float]:
    """Return the KB/s to and from the client with the most traffic."""
    server = net.host(Arena(enemy_count))
    relay = Relay(server.join_code.port, **link | {"loss": 0.0})
    code = server.join_code._replace(port=relay.port)
    clients = [(net.join(Arena(enemy_count), code), Bot(seed)) for seed in range(PLAYER_COUNT)]
    now = 0.0

    def run_frames(seconds: float, send_input: bool = True) -> None:
        nonlocal now
        for _ in range(round(seconds * 60)):
            now += 1 / 60
            server.update(now=now)
            relay.forward_packets(now)
            for client, bot in clients:
                client.update(bot() if send_input else None, now)
            relay.forward_packets(now)

    while not all(client.actor for client, _ in clients):
        run_frames(0.1, send_input=False)
    relay.loss = link["loss"]
    run_frames(WARMUP_SECONDS)
    relay.upstream_bytes.clear()
    relay.downstream_bytes.clear()
    run_frames(TIMED_SECONDS)
    assert all(client.stats.checksums_matched and not client.stats.desyncs for client, _ in clients)
    for resource in (*(client for client, _ in clients), server, relay):
        resource.close()
    ((busiest, _),) = (relay.upstream_bytes + relay.downstream_bytes).most_common(1)
    return relay.downstream_bytes[busiest] / TIMED_SECONDS / 1000, relay.upstream_bytes[
        busiest
    ] / TIMED_SECONDS / 1000


def main() -> None:
    rows = []
    for enemy_count, link in ((100, LOSSY_LINK), (10_000, LOSSY_LINK)):
        downstream, upstream = measure_traffic(enemy_count, link)
        name = f"{link['round_trip'] * 1000:g} ms, {link['loss']:.0%} loss"
        cells = (f"{rate:.1f}" for rate in (downstream, upstream, downstream + upstream))
        rows.append(
            (
                f"{enemy_count:,}",
                name,
                *cells,
                f"{TARGET_KB_PER_SECOND:g}",
                format_target_status(downstream + upstream, TARGET_KB_PER_SECOND),
            )
        )
    print_table(("Horde", "Link", "Down, KB/s", "Up, KB/s", "Both", "Target", ""), rows)


if __name__ == "__main__":
    main()
