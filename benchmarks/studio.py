"""The studio's overhead on a game of 100,000 actors, and its response time after an edit.

The game is the swarm workload with no frame limit, so all frame time is in Prowess. The page is a
second process that sends the debugger's requests at the debugger's rate. The three configurations
alternate, so that machine drift affects each equally. The studio's own time is its time at the end
of each step plus the CPU time of its threads; that varies far less than a difference of two runs.
"""

import http.client
import io
import json
import multiprocessing
import tempfile
import threading
import time
from contextlib import redirect_stdout
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np

import prowess
from benchmarks.measure import BENCHMARK_DIRECTORY, format_target_status, print_table
from prowess import studio

ACTOR_COUNT = 100_000
TARGET_PERCENT = {"Attached, no page open": 0.1, "Attached, page open": 5}
ROUND_COUNT = 4
TIMED_SECONDS = 1.2
ASSET_COUNT = 2000


def _send_request(url: str, path: str, body: object = None) -> http.client.HTTPResponse:
    address = urlsplit(url)
    connection = http.client.HTTPConnection(address.netloc, timeout=60)
    method, text = ("GET", None) if body is None else ("POST", json.dumps(body))
    headers = {"Content-Type": "application/json"}
    connection.request(method, f"{address.path}api/{path}", text, headers)
    return connection.getresponse()


def _simulate_page(pipe: Connection) -> None:
    """Poll each URL received on `pipe` until the next message. None ends the process."""
    pipe.send("ready")
    while url := pipe.recv():
        query: dict[str, Any] = {}
        view_count = 0
        with _send_request(url, "presence"):
            while not pipe.poll(0.4 if query else 0):
                view = json.load(_send_request(url, "game/view", query))
                view_count += "error" not in view
                query = {"actor": view["listed"]["id"][0], "epoch": view["epoch"]}
        pipe.recv()
        pipe.send(view_count)


class _Game:
    def __init__(self) -> None:
        self.world = world = prowess.World(prowess.load(BENCHMARK_DIRECTORY / "swarm.yaml"))
        positions = np.random.default_rng(0).random((ACTOR_COUNT, 2)) * 500
        self._actors = actors = world.spawn_many("Fighter", ACTOR_COUNT, positions)
        attacker_indices = (np.arange(-f % 16, ACTOR_COUNT, 16) for f in range(16))
        self._strikes = [
            (actors[indices], actors[(indices * 7919 + 13) % ACTOR_COUNT])
            for indices in attacker_indices
        ]
        # This system runs before the studio's, so the rest of the step is the studio's.
        world.add_result_system(self._record_step_end)
        self._step_end_time = self._studio_seconds = 0.0
        self.run_for_seconds(0.5)
        self._game_threads = set(threading.enumerate())

    def _record_step_end(self, _: prowess.World) -> None:
        self._step_end_time = time.thread_time()

    def run_frame(self) -> None:
        frame_index = self.world.frame
        if frame_index < 32:
            self._actors[frame_index::32].apply("Regen")
        attackers, targets = self._strikes[frame_index % 16]
        attackers.activate("Strike", target=targets)
        self.world.step(1 / 64)
        self._studio_seconds += time.thread_time() - self._step_end_time

    def run_for_seconds(self, seconds: float) -> float:
        """Return the mean frame time in seconds, over complete cycles of the workload."""
        start, first_frame = time.perf_counter(), self.world.frame
        while time.perf_counter() - start < seconds:
            for _ in range(64):
                self.run_frame()
        return (time.perf_counter() - start) / (self.world.frame - first_frame)

    def _get_studio_time(self) -> float:
        threads = set(threading.enumerate()) - self._game_threads
        clocks = (time.pthread_getcpuclockid(thread.ident or 0) for thread in threads)
        return self._studio_seconds + sum(map(time.clock_gettime, clocks))

    def measure_frames(self) -> tuple[float, float]:
        """Return the seconds per frame: in total, and in the studio."""
        self.run_for_seconds(0.2)
        studio_start_time, first_frame = self._get_studio_time(), self.world.frame
        frame = self.run_for_seconds(TIMED_SECONDS)
        return frame, (self._get_studio_time() - studio_start_time) / (
            self.world.frame - first_frame
        )


def measure_attached_overhead() -> list[tuple[object, ...]]:
    pipe, child_pipe = multiprocessing.Pipe()
    page = multiprocessing.get_context("spawn").Process(
        target=_simulate_page, args=[child_pipe], daemon=True
    )
    page.start()
    game, rounds = _Game(), []
    pipe.recv()
    for _ in range(ROUND_COUNT):
        detached = game.measure_frames()
        with redirect_stdout(io.StringIO()), studio.attach(game.world, browser=False) as server:
            no_page = game.measure_frames()
            pipe.send(server.url)
            rounds.append([detached, no_page, game.measure_frames()])
            pipe.send("leave")
            while not pipe.poll():
                game.run_frame()
            if pipe.recv() < 2:
                raise RuntimeError("The page got fewer than 2 responses, so nothing was measured.")
    pipe.send(None)
    page.join()

    (frame, baseline_ns), *states = np.median(rounds, axis=0)
    rows: list[tuple[object, ...]] = [("Not attached", f"{frame * 1e3:.3f}", "", "", "")]
    for (name, target), (seconds, studio_seconds) in zip(
        TARGET_PERCENT.items(), states, strict=True
    ):
        cost = max(studio_seconds - baseline_ns, 0) / frame * 100
        cells = f"{cost:.2f}%", f"under {target}%", format_target_status(cost, target)
        rows.append((name, f"{seconds * 1e3:.3f}", *cells))
    return rows


def write_large_project(directory: Path) -> None:
    """Write ten files of abilities, each with its effect, and twenty kinds that use them."""
    spells = [", ".join(f"Spell{9 * k + n}" for n in range(9)) for k in range(20)]
    kinds = "".join(f"  Kind{k}: {{abilities: [{names}]}}\n" for k, names in enumerate(spells))
    vitals = "{Health: {base: 100, min: 0, max: 100}, Mana: 50, Power: 10}"
    (directory / "actors.yaml").write_text(
        f"attribute_sets: {{Vitals: {vitals}}}\nactors:\n{kinds}"
    )
    for part, numbers in enumerate(np.array_split(np.arange(ASSET_COUNT // 2), 10)):
        lines = ["abilities:"]
        for n in numbers:
            lines += [f"  Spell{n}:", f"    cost: {{Mana: {n % 9 + 1}}}", "    cooldown: 2"]
            lines += [f"    delivery: {{shape: area, radius: 4, effects: [Burn{n}]}}"]
        lines += ["effects:"]
        for n in numbers:
            lines += [f"  Burn{n}:", "    duration: 3", "    period: 0.5"]
            lines += [f"    grant_tags: State.Burning.School{n % 40}"]
            lines += [f"    modifiers: {{attribute: Health, add: -source.Power / {n % 7 + 1}}}"]
        (directory / f"spells{part}.yaml").write_text("\n".join(lines) + "\n")


def measure_reload_time() -> float:
    """Return the seconds from a file save until the sandbox responds with the new catalog."""
    with tempfile.TemporaryDirectory() as directory, redirect_stdout(io.StringIO()):
        write_large_project(Path(directory))
        with (
            studio.open_project(directory, browser=False) as server,
            _send_request(server.url, "presence") as bake_events,
        ):
            _send_request(server.url, "sandbox/spawn", {"kind": "Kind0", "count": 20}).read()
            bake_events.readline()
            time.sleep(0.5)
            times = []
            for attempt in range(3):
                bake_events.readline()
                start = time.perf_counter()
                Path(directory, "more.yaml").write_text(f"actors: {{New{attempt}: {{}}}}")
                bake_events.readline()
                if (
                    _send_request(server.url, "sandbox/spawn", {"kind": f"New{attempt}"}).status
                    != 200
                ):
                    raise RuntimeError("The sandbox was not reloaded.")
                times.append(time.perf_counter() - start)
    return float(np.median(times))


def measure_edit_times() -> dict[str, float]:
    """Return the seconds from each kind of edit request until the page's catalog has the result."""
    with tempfile.TemporaryDirectory() as directory, redirect_stdout(io.StringIO()):
        write_large_project(Path(directory))
        with studio.open_project(directory, browser=False) as server:
            _send_request(server.url, "sandbox/spawn", {"kind": "Kind0", "count": 20}).read()

            _send_request(server.url, "catalog").read()

            def time_edit(**request: object) -> float:
                start = time.perf_counter()
                if (response := _send_request(server.url, "edit/write", request)).status != 200:
                    raise RuntimeError(f"The edit was refused: {response.read()!r}")
                _send_request(server.url, "catalog").read()
                return time.perf_counter() - start

            times: dict[str, list[float]] = {"Changing a number": [], "Renaming an effect": []}
            for index in range(3):
                asset = {"kind": "effects", "name": f"Burn{index}"}
                base = json.load(_send_request(server.url, "edit/open", asset))["value"]
                update = {"operation": "update", "base": base, "value": base | {"duration": 4}}
                times["Changing a number"].append(time_edit(**asset, **update))
                rename = {"operation": "rename", "new_name": f"Scorch{index}"}
                times["Renaming an effect"].append(time_edit(**asset, **rename))
    return {name: float(np.median(seconds)) for name, seconds in times.items()}


def main() -> None:
    header = (f"{ACTOR_COUNT:,} actors", "Mean frame, ms", "The studio's own time", "Target", "")
    print_table(header, measure_attached_overhead())
    times = {"Saving a file": measure_reload_time(), **measure_edit_times()}
    rows: list[tuple[object, ...]] = [
        (name, f"{seconds:.2f} s", "1 s", format_target_status(seconds, 1))
        for name, seconds in times.items()
    ]
    print_table((f"{ASSET_COUNT:,} assets", "Until the studio shows it", "Target", ""), rows)


if __name__ == "__main__":
    main()
