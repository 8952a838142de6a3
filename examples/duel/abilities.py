"""The duel's ability code and its rival. Nothing here needs a window."""

import random
from math import atan2, cos, dist, sin

from prowess.scripted import Circle, InputMap

ARENA = (9.5, 4.2)  # half its width and depth
METEOR_RADIUS, METEOR_RANGE, METEOR_FALL = 2.0, 8.0, 0.9


def bind_abilities(world, meteors):
    """`meteors` is kept up to date with each meteor's point and time of impact."""

    @world.ability("Slash", deliver_at_commit=False)
    async def slash(run):
        """A second press during the swing adds a harder backhand."""
        run.commit()
        again = run.input_pressed()
        if await run.montage.notify("Hit"):
            run.deliver(point=get_point_ahead(run.actor), values={"Damage": 7})
        if await run.montage and again.done:
            if await run.play("Backhand").notify("Hit"):
                run.deliver(point=get_point_ahead(run.actor), values={"Damage": 11})
            await run.montage

    @world.ability("Fireball", deliver_at_commit=False)
    async def fireball(run):
        """It grows while the button is held, for a second at most."""
        run.commit()
        run.play("Charge")
        start_time = world.time
        await run.input_held(1.0)
        run.deliver(
            point=get_point_ahead(run.actor), values={"Damage": 4 + 12 * (world.time - start_time)}
        )

    @world.ability("Meteor")
    async def meteor(run):
        """Cancelling the aim costs nothing. A stun before the impact cancels the meteor."""
        choice = await run.choose_targets(Circle(METEOR_RADIUS), range=METEOR_RANGE)
        if choice is None:
            return
        run.commit()
        meteors[run] = (choice.point, world.time + METEOR_FALL)
        try:
            await run.delay(METEOR_FALL)
            targets = Circle(METEOR_RADIUS)(run.actor, choice.point)
            targets.apply("Scorch", run.actor, values={"Damage": 18})
            targets.apply("Burn", run.actor)
        finally:
            del meteors[run]

    @world.ability("Parry")
    async def parry(run):
        """Blocking an attack stuns the attacker, if it stands close."""
        run.commit()
        which, blocked = await run.first_of(run.event("Event.Blocked"), run.play("Guard"))
        if which == 0:
            run.actor.apply("Parried")
            if dist(blocked.instigator.position, run.actor.position) < 3:
                blocked.instigator.apply("Stun", run.actor)

    @world.ability("Dash")
    async def dash(run):
        run.commit()
        x, z = sin(run.actor.yaw), cos(run.actor.yaw)
        step_count = 0
        async for _ in run.delay(1 / 60):
            move_actor(run.actor, 0.3 * x, 0.3 * z)
            if (step_count := step_count + 1) == 12:
                break


def bind_keys(actor):
    """The player and the rival both play through the same five named keys."""
    keys = InputMap(actor)
    for ability in actor.abilities:
        keys.bind(ability, ability)
    keys.bind_confirm("Slash")
    keys.bind_cancel("Fireball")
    keys.bind_cancel("Meteor")
    return keys


def get_point_ahead(actor):
    x, _, z = actor.position
    return x + sin(actor.yaw), z + cos(actor.yaw)


def face_point(actor, point):
    x, _, z = actor.position
    actor.aim = point
    actor.yaw = atan2(point[0] - x, point[1] - z)


def move_actor(actor, move_x, move_z):
    x, _, z = actor.position
    width, depth = ARENA
    actor.move_to((min(max(x + move_x, -width), width), min(max(z + move_z, -depth), depth)))


def separate_actors(world):
    first, second = world.actors
    (x, z), (other_x, other_z) = first.position[::2], second.position[::2]
    overlap = first.radius + second.radius - dist((x, z), (other_x, other_z))
    if overlap > 0:
        away = atan2(x - other_x, z - other_z)
        for actor, push in ((first, overlap / 2), (second, -overlap / 2)):
            move_actor(actor, push * sin(away), push * cos(away))


class Rival:
    """Approaches its opponent, and picks a key a few times a second."""

    def __init__(self, actor, foe, seed=None):
        self.actor, self.foe = actor, foe
        self.keys, self.held = bind_keys(actor), None
        self.random = random.Random(seed)
        self.next_decision_time = 1.0

    def update(self, world):
        actor, foe = self.actor, self.foe
        if actor.has("State.Dead") or foe.has("State.Dead") or actor.has("State.Stunned"):
            return
        distance = dist(actor.position, foe.position)
        face_point(actor, foe.position[::2])
        if distance > 1.7:
            step_length = 0.6 * actor["Speed"] * world.dt
            move_actor(actor, step_length * sin(actor.yaw), step_length * cos(actor.yaw))
        if world.time >= self.next_decision_time:
            self.keys.release(self.held)
            self.held = self.choose_key(distance)
            self.keys.press(self.held)
            self.next_decision_time = world.time + self.random.uniform(0.3, 0.9)

    def choose_key(self, distance):
        if self.actor.indicator:
            return "Slash"
        if distance > 3:
            return self.random.choice(["Fireball", "Fireball", "Meteor", "Dash", None])
        if self.foe.is_running("Slash") and self.random.random() < 0.5:
            return "Parry"
        return self.random.choice(["Slash", "Slash", "Slash", "Meteor", None])
