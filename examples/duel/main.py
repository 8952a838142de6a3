"""A duel against the computer. It needs the `demo` extra: python examples/duel/main.py"""

from math import cos, degrees, hypot, radians, sin
from pathlib import Path

import pygame
from abilities import (
    ARENA,
    METEOR_FALL,
    METEOR_RADIUS,
    Rival,
    bind_abilities,
    bind_keys,
    face_point,
    move_actor,
    separate_actors,
)

import prowess
from prowess.presentation import Animator, CueManager, SpriteSheetDriver
from prowess.presentation.widgets import Bar, BuffRow, CooldownIcon, draw_text

SIZE, CENTRE, SCALE = (960, 640), (480, 318), 46
BLUE, RED, FIRE, GOLD = (96, 176, 255), (240, 96, 104), (255, 150, 60), (255, 220, 110)
CONTROLS = {
    pygame.BUTTON_LEFT: ("Slash", "Left click"),
    pygame.BUTTON_RIGHT: ("Fireball", "Hold right"),
    pygame.K_q: ("Meteor", "Q"),
    pygame.K_e: ("Parry", "E"),
    pygame.K_SPACE: ("Dash", "Space"),
}
# Each frame of the sheet: the sword's angle in degrees, and the size of a flame in the other hand.
POSES = [(35, 0), (40, 0), (70, 0), (90, 0), (50, 0), (0, 0), (-50, 0), (-75, 0), (-90, 0)]
POSES += [(60, size) for size in range(4, 16)]
CLIPS = {
    "rest": [0] * 6 + [1] * 6,
    "forehand": [2, 3, 4, 5, 6, 7],
    "backhand": [7, 8, 6, 5, 4, 2],
    "guard": [8],
    "charge": range(9, len(POSES)),
}


def draw_pose(colour, angle, flame):
    """A duellist from above, facing right."""
    frame = pygame.Surface((180, 180), pygame.SRCALPHA)
    centre, blade = pygame.Vector2(90, 90), pygame.Vector2(1, 0).rotate(angle)
    pygame.draw.line(frame, (225, 232, 245), centre + 26 * blade, centre + 80 * blade, 5)
    pygame.draw.aacircle(frame, colour, centre + 28 * blade, 7)
    pygame.draw.aacircle(frame, colour, centre, SCALE / 2)
    pygame.draw.aacircle(frame, pygame.Color(colour).lerp("black", 0.45), centre, 14)
    pygame.draw.line(frame, "white", (100, 83), (100, 97), 3)
    if flame:
        pygame.draw.aacircle(frame, FIRE, (128, 90), flame)
    return frame


def convert_to_screen(x, z):
    return pygame.Vector2(CENTRE[0] + x * SCALE, CENTRE[1] - z * SCALE)


class Duel:
    def __init__(self, seed=None):
        self.world = world = prowess.ScriptedWorld(prowess.load(Path(__file__).parent), seed or 0)
        self.meteors, self.numbers = {}, []
        bind_abilities(world, self.meteors)
        self.hero = world.spawn("Duellist", (-6, 0), team=1, yaw=radians(90))
        self.foe = world.spawn("Duellist", (6, 0), team=2, yaw=radians(-90))
        self.keys = bind_keys(self.hero)
        self.rival = Rival(self.foe, self.hero, seed)
        world.add_request_system(self.rival.update)
        world.add_result_system(separate_actors)

        cues = CueManager(world)
        cues.on("Cue.Damage", self.show_damage, kind="executed")
        cues.on("Cue.Parried", lambda cue: self.show_text(cue, "Parried!", 30, GOLD))
        animator, self.sprites, self.huds = Animator(world), {}, {}
        for actor, colour, left in ((self.hero, BLUE, 24), (self.foe, RED, 636)):
            frames = [draw_pose(colour, *pose) for pose in POSES]
            self.sprites[actor] = SpriteSheetDriver(frames, CLIPS, idle="rest")
            animator.attach(actor, self.sprites[actor])
            self.huds[actor] = [
                Bar((left, 14, 300, 24), "Health", 150, colour, "You" if left < 99 else "Rival"),
                Bar((left, 42, 300, 18), "Mana", 60, (130, 110, 230)),
                BuffRow((left, 64), 28, tagged="Shown", colours={"Burn": FIRE}),
            ]
        for index, (ability, key) in enumerate(CONTROLS.values()):
            self.huds[self.hero].append(CooldownIcon((272 + 90 * index, 552, 56, 56), ability, key))

    def show_text(self, cue, text, size, colour):
        screen_position = convert_to_screen(*cue.position[::2])
        screen_position.x += 18 * (len(self.numbers) % 3 - 1)
        self.numbers.append((self.world.time, screen_position, text, size, colour))

    def show_damage(self, cue):
        crit, burn = cue.values.get("crit"), cue.cue == "Cue.Damage.Burn"
        colour = GOLD if crit else FIRE if burn else (255, 255, 255)
        self.show_text(cue, f"{-cue.change:.0f}{'!' if crit else ''}", 22 if burn else 36, colour)

    @property
    def result_text(self):
        if self.hero.has("State.Dead"):
            return "You lose"
        return "You win" if self.foe.has("State.Dead") else None

    def handle_event(self, event):
        control = CONTROLS.get(getattr(event, "key", getattr(event, "button", None)))
        if control and event.type in (pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN):
            self.keys.press(control[0])
        elif control and event.type in (pygame.KEYUP, pygame.MOUSEBUTTONUP):
            self.keys.release(control[0])

    def update(self, dt, mouse, move_x=0, move_z=0):
        hero = self.hero
        if not (hero.has("State.Dead") or hero.has("State.Stunned")):
            face_point(hero, ((mouse[0] - CENTRE[0]) / SCALE, (CENTRE[1] - mouse[1]) / SCALE))
            step_length = hero["Speed"] * dt / (hypot(move_x, move_z) or 1)
            move_actor(hero, move_x * step_length, move_z * step_length)
        self.world.step(dt)
        self.numbers = [number for number in self.numbers if self.world.time - number[0] < 0.8]

    def draw(self, screen):
        screen.fill((12, 14, 22))
        floor = pygame.Rect(0, 0, (2 * ARENA[0] + 1) * SCALE, (2 * ARENA[1] + 1) * SCALE)
        floor.center = CENTRE
        pygame.draw.rect(screen, (28, 33, 48), floor, border_radius=18)
        pygame.draw.circle(screen, (38, 44, 63), CENTRE, 120, 3)
        screen.set_clip(floor)
        self.draw_meteors(screen)
        for actor in self.sprites:
            self.draw_duellist(screen, actor)
        for shot in self.world.projectiles:
            for tail in (3, 2, 1, 0):
                screen_position = (
                    convert_to_screen(*shot.position)
                    - (convert_to_screen(*shot.heading) - CENTRE) * tail / 5
                )
                pygame.draw.aacircle(
                    screen, FIRE if tail else GOLD, screen_position, 12 - 2.5 * tail
                )
        screen.set_clip(None)
        for start_time, screen_position, text, size, colour in self.numbers:
            rise = 36 + 60 * (self.world.time - start_time)
            draw_text(
                screen, text, size, colour, center=(screen_position.x, screen_position.y - rise)
            )
        for actor, hud in self.huds.items():
            for widget in hud:
                widget.draw(screen, actor)
        draw_text(screen, "WASD moves, the mouse aims", 20, (150, 160, 185), midtop=(CENTRE[0], 18))
        if self.hero.indicator:
            draw_text(screen, "Left click casts, right click backs out", 20, midtop=(CENTRE[0], 44))
        if self.result_text:
            draw_text(screen, self.result_text, 96, GOLD, center=(CENTRE[0], 170))
            draw_text(screen, "Press R for another round", 28, center=(CENTRE[0], 220))

    def draw_meteors(self, screen):
        radius = METEOR_RADIUS * SCALE
        for point, impact_time in self.meteors.values():
            fraction = 1 - (impact_time - self.world.time) / METEOR_FALL
            pygame.draw.aacircle(
                screen, (110, 52, 40), convert_to_screen(*point), radius * max(fraction, 0)
            )
            pygame.draw.aacircle(screen, FIRE, convert_to_screen(*point), radius, 2)
        if indicator := self.hero.indicator:
            position, colour = self.hero.position[::2], GOLD if len(indicator.targets) else BLUE
            pygame.draw.aacircle(
                screen, (52, 66, 98), convert_to_screen(*position), indicator.range * SCALE, 1
            )
            pygame.draw.aacircle(screen, colour, convert_to_screen(*indicator.point), radius, 2)

    def draw_duellist(self, screen, actor):
        screen_position = convert_to_screen(*actor.position[::2])
        image = pygame.transform.rotozoom(self.sprites[actor].image, 90 - degrees(actor.yaw), 1)
        image.set_alpha(70 if actor.has("State.Dead") else 255)
        screen.blit(image, image.get_rect(center=screen_position))
        if actor.has("State.Guarding"):
            pygame.draw.aacircle(screen, (225, 232, 245), screen_position, 36, 3)
        for star in range(3 * actor.has("State.Stunned")):
            angle = 7 * self.world.time + radians(120 * star)
            pygame.draw.aacircle(
                screen,
                GOLD,
                (screen_position.x + 30 * cos(angle), screen_position.y + 30 * sin(angle)),
                4,
            )


def main():
    pygame.init()
    screen, clock, duel = pygame.display.set_mode(SIZE), pygame.Clock(), Duel()
    pygame.display.set_caption("Prowess duel")
    while True:
        for event in pygame.event.get():
            key = event.key if event.type == pygame.KEYDOWN else None
            if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
                return
            if key == pygame.K_r:
                duel = Duel()
            duel.handle_event(event)
        down = pygame.key.get_pressed()
        walk = down[pygame.K_d] - down[pygame.K_a], down[pygame.K_w] - down[pygame.K_s]
        duel.update(min(clock.tick(60) / 1000, 0.05), pygame.mouse.get_pos(), *walk)
        duel.draw(screen)
        pygame.display.flip()


if __name__ == "__main__":
    main()
