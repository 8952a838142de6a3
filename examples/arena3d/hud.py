"""The health bar, the abilities with their tooltips, and messages."""

from math import ceil

from panda3d.core import CardMaker, NodePath, TextNode

from prowess.presentation import cooldown_of, format_tooltip

ABILITY_KEYS = {"Slash": "j", "Shards": "k", "Leap": "l", "Roll": "space"}
PANEL, TEXT, DIM_TEXT = (0.04, 0.04, 0.09, 0.82), (1, 0.97, 0.9, 1), (0.78, 0.82, 0.92, 1)


def create_rectangle(parent, left, bottom, width, height, color):
    maker = CardMaker("rectangle")
    maker.set_frame(0, width, 0, height)
    node = parent.attach_new_node(maker.generate())
    node.set_pos(left, 0, bottom)
    node.set_color(*color)
    node.set_transparency(True)
    return node


def create_label(parent, position, scale, color=TEXT, align=TextNode.A_center):
    label = TextNode("label")
    label.align, label.text_color, label.shadow = align, color, (0.05, 0.05)
    node = parent.attach_new_node(label)
    node.set_pos(position[0], 0, position[1])
    node.set_scale(scale)
    node.set_bin("fixed", 5)
    return label


class Bar(NodePath):
    def __init__(self, parent, width, height, color):
        super().__init__("bar")
        self.reparent_to(parent)
        self.set_light_off()
        self.set_depth_test(False)
        margin = height / 4
        frame = (-width / 2 - margin, -margin, width + 2 * margin, height + 2 * margin)
        create_rectangle(self, *frame, PANEL).set_bin("fixed", 2)
        self.fill = create_rectangle(self, -width / 2, 0, width, height, (*color, 1))
        self.fill.set_bin("fixed", 3)

    def set_fraction(self, fraction):
        self.fill.set_sx(max(fraction, 1e-4))


class Hud:
    def __init__(self, app, game):
        self.game, self.abilities = game, {}
        self.health_bar = Bar(app.a2dTopLeft, 0.8, 0.055, (0.86, 0.2, 0.24))
        self.health_bar.set_pos(0.48, 0, -0.125)
        self.health = create_label(self.health_bar, (0, 0.013), 0.052)
        self.enemies = create_label(app.a2dTopRight, (-0.07, -0.12), 0.07, align=TextNode.A_right)
        self.title = create_label(app.aspect2d, (0, 0.5), 0.16)
        self.hint = create_label(app.aspect2d, (0, 0.39), 0.07)
        self.error = create_label(app.a2dTopLeft, (0.07, -0.24), 0.045, align=TextNode.A_left)
        self.error.wordwrap = 70
        for index, (ability, key) in enumerate(ABILITY_KEYS.items()):
            panel = app.a2dBottomCenter.attach_new_node(ability)
            panel.set_pos(0.6 * (index - 1.5), 0, 0.04)
            create_rectangle(panel, -0.285, 0, 0.57, 0.225, PANEL).set_bin("fixed", 1)
            create_label(panel, (0, 0.15), 0.058).text = f"[{key.title()}]  {ability}"
            cooldown = Bar(panel, 0.57, 0.01, (0.35, 0.8, 1))
            self.abilities[ability] = cooldown, create_label(panel, (0, 0.09), 0.046, DIM_TEXT)

    def update(self, is_paused, error):
        game, knight = self.game, self.game.knight
        self.health_bar.set_fraction(knight["Health"] / knight["MaxHealth"])
        self.health.text = f"{ceil(knight['Health'])} / {knight['MaxHealth']:.0f}"
        self.enemies.text = f"Enemies left: {game.count_enemies_left()}"
        for ability, (cooldown, tooltip) in self.abilities.items():
            cooldown.set_fraction(1 - cooldown_of(knight, ability).fraction)
            tooltip.text = format_tooltip(knight, ability)
        if result := game.get_result():
            message = result, "Press R to play again"
        elif is_paused:
            message = "Paused", "Press P to continue"
        else:
            message = ("Arena", "Move with W A S D") if game.world.time < 2.5 else ("", "")
        self.title.text, self.hint.text = message
        self.error.text = error or ""
