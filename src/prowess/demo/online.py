"""Network play: the game as a `net.Game`, and one loop for both host and client."""

from collections.abc import Sequence
from math import hypot
from time import perf_counter, sleep

import pygame

from prowess import Actor, Catalog, World, net

from . import game
from .autopilot import compute_autopilot_input
from .view import View
from .window import Stopwatch, Window, warm_up

AIM_LENGTH = 32  # the aim direction is sent as a point at this distance
BUTTONS = {name.lower(): button for name, button in game.Button.__members__.items()}


class CoopGame(net.Game):
    byte_budget, max_relevant, view_distance = 300_000, 20_100, 56.0
    send_rate = 10  # the budget updates most enemies less often than this anyway
    tick_rate = round(1 / game.DT)
    buttons = tuple(BUTTONS)

    def __init__(self, seed: int = 0, enemy_count: int | None = None, threads: int | None = None):
        self._seed, self._enemy_count, self._threads = seed, enemy_count, threads

    def make_world(self) -> World:
        return game.new_world(
            0,
            self._seed,
            initial_enemies=self._enemy_count,
            max_enemies=self._enemy_count,
            threads=self._threads,
        )

    def load_catalog(self) -> Catalog:
        return game.load_catalog()

    def join(self, world: World, seat: int) -> Actor:
        return game.add_hero(world, seat)

    def control(self, world: World, player: net.Player) -> None:
        player_input = player.input
        aim = player_input.aim if isinstance(player_input.aim, tuple) else (0.0, 0.0)
        buttons = sum(BUTTONS[name] for name in player_input.buttons)
        game.apply_input(player.actor, game.Input(buttons, player_input.move, aim))

    def tick(self, world: World, players: Sequence[net.Player], dt: float) -> None:
        game.update_horde(world)
        world.step(dt)


def precompile_game() -> None:
    """Compile before the session starts, so that peers do not wait seconds for a response."""
    warm_up(game.new_world(initial_enemies=50))


def _convert_to_net_input(player_input: game.Input) -> net.Input:
    scale = AIM_LENGTH / (hypot(*player_input.aim) or 1)
    pressed = [name for name, button in BUTTONS.items() if player_input.buttons & button]
    return net.Input(
        pressed, player_input.move, (player_input.aim[0] * scale, player_input.aim[1] * scale)
    )


def _get_network_stats(session: net.Session, paused: bool) -> dict[str, str]:
    status = {"Players": f"{len(session.players)}{', paused' * paused}"}
    if isinstance(session, net.Client):
        round_trip = f"{(session.round_trip or 0) * 1000:.0f} ms"
        status["Round trip"] = round_trip if session.ready else "reconnecting"
    return status


def run_session(
    session: net.Session, seconds: float, use_autopilot: bool, headless: bool
) -> tuple[pygame.Surface, str | None]:
    """Play for at most `seconds`. Return the last frame and the disconnect reason, if any."""
    while session.actor is None:
        session.update()
        sleep(game.DT)
    world, stopwatch = session.world, Stopwatch()
    view = View(world, horde_label="nearby" if isinstance(session, net.Client) else "enemies")
    window = None if headless else Window()
    clock, next_frame_time = pygame.Clock(), perf_counter()
    end_time, disconnect_reason, paused = world.time + seconds, None, False
    try:
        while world.time < end_time and (window is None or window.is_open):
            player_input = game.Input()
            if window:
                window.poll_events()
                # Only the host can pause.
                paused = window.is_paused = window.is_paused and isinstance(session, net.Server)
                player_input = window.read_input()
            if isinstance(session, net.Server):
                session.paused = paused
            if use_autopilot or headless:
                player_input = compute_autopilot_input(world, view.player)
            update = stopwatch.time_call(
                "Simulation", session.update, _convert_to_net_input(player_input)
            )
            _update_view(view, session, update)
            if window:
                clock.tick()
                stats = stopwatch.format_stats() | {"Frames": f"{clock.get_fps():.0f} per second"}
                stats |= _get_network_stats(session, paused)
                window.present_frame(stopwatch.time_call("Drawing", view.draw, stats))
            # A frame with a snapshot is longer than the others, which make up for it.
            next_frame_time = max(next_frame_time + game.DT, perf_counter() - game.DT)
            sleep(max(next_frame_time - perf_counter(), 0))
    except net.Disconnected as error:
        disconnect_reason = str(error)
        _update_view(view, session, net.Update())
    finally:
        if window:
            window.close()
    return view.draw(
        stopwatch.format_stats() | _get_network_stats(session, paused)
    ), disconnect_reason


def _update_view(view: View, session: net.Session, update: net.Update) -> None:
    """Point the camera at the local hero, and play each cue once despite resimulation."""
    hero_ids, local_hero = game.heroes_of(session.world).ids.tolist(), session.actor
    view.player = hero_ids.index(local_hero.id) if local_hero else 0
    view.visual_effects.cues.discard()
    for batch in update.batches:
        view.visual_effects.cues.play(batch.cues)
