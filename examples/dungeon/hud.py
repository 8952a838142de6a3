"""Draws the interface, on a canvas of 640 x 360. Every description comes from the rules."""

import arcade
from drawing import (
    BLUE,
    DARK,
    GOLD,
    GREEN,
    GREY,
    RED,
    WHITE,
    draw_bar,
    draw_image,
    draw_panel,
    draw_text,
    get_frame,
)
from game import find_effects
from PIL import Image

from prowess.presentation import cooldown_of, format_tooltip

SKILL_KEYS = {"Firebolt": "LMB", "Frost Nova": "RMB", "Meteor": "Q", "Dash": "Space"}
MARKERS = {"Prop.Gem": GREEN, "Creature.Altar": RED, "Creature.Boss": GOLD, "Creature.Hero": WHITE}


def describe_affixes(actor):
    names = find_effects(actor.world.catalog, "Affix.")
    return "\n".join(format_tooltip(actor, name) for name in names if actor.stacks(name))


def draw_tooltip(title, text):
    height = 36 + 12 * text.count("\n")
    draw_panel(8, 8, 200, height, GOLD)
    draw_text(title, 108, 2 + height, GOLD)
    draw_text(text, 108, height - 12)


def draw_banner(title, color, text):
    draw_panel(135, 206, 370, 94, color)
    draw_text(title, 320, 280 + 6 * text.count("\n"), color, 3)
    draw_text(text, 320, 240 + 6 * text.count("\n"), column_count=76)


def draw_status(hero, mouse):
    for y, name, color in (338, "Health", RED), (324, "Mana", BLUE):
        draw_bar(10, y, 120, 11, hero[name] / hero[f"Max{name}"], color)
        draw_text(f"{hero[name]:.0f} / {hero[f'Max{name}']:.0f}", 70, y + 10)
    draw_bar(10, 318, 120, 3, hero["Experience"] / hero["NextLevel"], GOLD)
    hint = "\nTab: learn a talent" if hero["TalentPoints"] else ""
    draw_text(f"Level {hero['Level']:.0f}{hint}", 9, 314, GOLD if hint else WHITE, align=0)
    for index, (ability, key) in enumerate(SKILL_KEYS.items()):
        x, tint = 260 + 40 * index, BLUE if hero.can_activate(ability) == "cost" else WHITE
        if draw_panel(x - 17, 16, 34, 34).point_in_rect(mouse):
            draw_tooltip(ability, format_tooltip(hero, ability))
        draw_image(get_frame(f"Icon.{ability}"), x, 33, 2, tint)
        height = 32 * cooldown_of(hero, ability).fraction
        arcade.draw_lbwh_rectangle_filled(x - 16, 17, 32, height, (*DARK, 190))
        draw_text(key, x, 14)
    nearby = hero.world.within(hero, 1.2)
    for item in nearby[nearby.has("Prop.Item")][:1]:
        draw_tooltip(f"E: take the {item.kind}", describe_affixes(item))


def create_minimap(tiled_map):
    return arcade.Texture(Image.fromarray(tiled_map.get_tile_mask("Floor")[::-1]).convert("RGBA"))


def draw_objectives(actors, minimap):
    left, bottom = 632 - minimap.width, 352 - minimap.height
    draw_image(minimap, left + minimap.width / 2, bottom + minimap.height / 2, 1, (90, 105, 136))
    altar_count = actors.has("Creature.Altar").sum()
    for tag, color in MARKERS.items():
        positions = actors[actors.has(tag)].position
        arcade.draw_points([(left + x, bottom + z) for x, _, z in positions], color, 3)
    objective = f"Altars left: {altar_count}" if altar_count else "Slay the Lich"
    draw_text(objective, 633, bottom - 3, align=1)
    for boss in actors[actors.has("Creature.Boss") & actors.has("State.Alert")]:
        draw_bar(200, 328, 240, 8, boss["Health"] / boss["MaxHealth"], (181, 80, 136))
        draw_text(format_tooltip(boss, boss.kind), 320, 350)


def draw_upgrade(hero, name, x, y):
    """Draw a talent or a gem, and return its rectangle."""
    (group, label), rank, text = name.split(".", 1), hero.stacks(name), format_tooltip(hero, name)
    is_available = hero.preview(name).outcome == "applied"
    if group == "Gem":
        state = "socketed" if rank else "found" if hero.has(f"Found.{label}") else "not found"
    else:
        state = f"rank {rank} / {hero.describe_effect(name)['stack_limit']:.0f}"
        if rank and is_available:
            text += f"\nNext: {format_tooltip(hero, name, stacks=rank + 1)}"
    rectangle = draw_panel(x, y, 265, 42, GOLD if is_available else GREEN if rank else GREY)
    color = WHITE if rank or is_available else GREY
    draw_image(get_frame(f"Icon.{label}"), x + 20, y + 21, 2, color)
    draw_text(label, x + 40, y + 39, GOLD, align=0)
    draw_text(state, x + 260, y + 39, GREEN if rank else GREY, align=1)
    draw_text(text, x + 40, y + 26, color, align=0, column_count=46)
    return rectangle


def draw_upgrades(hero, mouse):
    """Draw the talents, gems and skills, and return the name of the upgrade under `mouse`."""
    draw_panel(40, 6, 560, 348)
    draw_text(f"Talents (points: {hero['TalentPoints']:.0f})", 182, 348, GOLD)
    draw_text(f"Support gems (free sockets: {hero['FreeSockets']:.0f})", 457, 348, GOLD)
    hovered_name = None
    for x, prefix in (50, "Talent."), (325, "Gem."):
        for index, name in enumerate(find_effects(hero.world.catalog, prefix)):
            if (rectangle := draw_upgrade(hero, name, x, 291 - 45 * index)).point_in_rect(mouse):
                arcade.draw_rect_filled(rectangle, (*WHITE, 24))
                hovered_name = name
    for index, ability in enumerate(SKILL_KEYS):
        draw_text(ability, 50, 146 - 29 * index, GOLD, align=0)
        draw_text(format_tooltip(hero, ability), 115, 146 - 29 * index, align=0)
    draw_text("From items", 365, 146, GOLD, align=0)
    draw_text(describe_affixes(hero) or "Nothing yet", 430, 146, align=0)
    draw_text("Click to learn a talent, or to socket or remove a gem. Tab closes.", 320, 23, GREY)
    return hovered_name
