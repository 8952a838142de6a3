"""The game loop, which is the same offline, on a host and on a client."""

import arcade
import hud
from arcade import key
from drawing import DARK, GOLD, RED, WHITE, draw_panel, draw_text, get_frame
from world_view import TILE_SIZE, WorldView

from prowess import net
from prowess.presentation import AssetReloader
from prowess.presentation.arcade import Controls

BUTTONS = {key.Q: "meteor", key.SPACE: "dash", key.E: "take"}
BUTTONS |= {arcade.MOUSE_BUTTON_LEFT: "fire", arcade.MOUSE_BUTTON_RIGHT: "nova"}
RESTART_HINT = "R: play again     F9: load"
HELP = """Destroy three altars to open the gate, then slay the Lich King.
WASD: move     Mouse: aim and cast     Q: meteor     Space: dash
E: take     Tab: talents and gems     F5: save     F9: load     Esc: pause"""


class DungeonWindow(arcade.Window):
    def __init__(self, start_session, save_path):
        super().__init__(1280, 720, "Ember Crypt", resizable=True, antialiasing=False)
        self.start_session, self.save_path, self.background_color = start_session, save_path, DARK
        self.controls, self.canvas = Controls(self, BUTTONS), arcade.Camera2D(position=(320, 180))
        self.menu, self.hovered_upgrade, self.notices = "help", None, {}
        self.connect()

    def connect(self):
        self.session = session = self.start_session()
        self.is_host, self.disconnect_reason = isinstance(session, net.Server), None
        self.reloader = self.is_host and AssetReloader(session.world)
        self.world_view, self.minimap = WorldView(session), hud.create_minimap(session.game.map)

    def on_update(self, dt):
        if self.disconnect_reason:
            return
        if self.reloader and self.reloader.update():
            self.notices["Rules reloaded"] = self.time
        self.session.game.is_menu_open = bool(self.menu)
        controls = self.controls.read(self.world_view.camera, TILE_SIZE)
        try:
            update = self.session.update(net.Input() if self.menu else net.Input(*controls))
        except net.Disconnected as error:
            self.disconnect_reason = f"{error}\nR: join again"
            update = net.Update()
        for _, cue in update.cues:
            self.world_view.show_cue(cue)
            if cue.cue.startswith("Cue.Notice."):
                self.notices[cue.cue.removeprefix("Cue.Notice.")] = self.time
        self.world_view.update(dt)

    def get_banner(self):
        """Return the title, colour and text of the screen that interrupts play, or None."""
        session, hero = self.session, self.session.actor
        hint = RESTART_HINT if self.is_host else "The host can restart or load"
        if self.disconnect_reason:
            return "DISCONNECTED", RED, self.disconnect_reason
        if not (hero and (self.is_host or session.ready)):
            return "CONNECTING", WHITE, "Waiting for the host"
        if session.world.actors.has("State.Boss.Defeated").any():
            return (
                "VICTORY",
                GOLD,
                f"The Lich King fell to a level {hero['Level']:.0f} mage.\n{hint}",
            )
        if all(player.has("State.Dead") for player in session.players.values()):
            return "YOU DIED", RED, hint
        if hero.has("State.Dead"):
            return "YOU FELL", RED, "An ally can revive you by standing on your bones"
        return ("EMBER CRYPT", GOLD, HELP) if self.menu == "help" else None

    def on_draw(self):
        self.clear()
        scale = max(min(self.width / 640, self.height / 360), 0.1)
        for camera, zoom in (self.world_view.camera, scale * 1.5), (self.canvas, scale):
            camera.match_window()
            camera.zoom = zoom
        self.world_view.draw()
        self.canvas.use()
        color = (130, 24, 40) if self.world_view.time < self.world_view.hurt_time + 0.2 else DARK
        arcade.draw_texture_rect(
            get_frame("Vignette"),
            self.canvas.projection.at_position((320, 180)),
            color=arcade.types.Color(*color),
        )
        hero, mouse = self.session.actor, self.canvas.unproject(self.controls.mouse)[:2]
        self.hovered_upgrade = None
        if hero and self.menu == "upgrades" and not self.disconnect_reason:
            self.hovered_upgrade = hud.draw_upgrades(hero, mouse)
        else:
            if hero:
                hud.draw_status(hero, mouse)
            if banner := self.get_banner():
                hud.draw_banner(*banner)
            else:
                hud.draw_objectives(hero.world.actors, self.minimap)
        text = "\n".join(text for text, time in self.notices.items() if self.time < time + 2.5)
        draw_text(text, 320, 150, GOLD, 2, column_count=60)
        if self.reloader and self.reloader.error:
            draw_panel(8, 8, 624, 100, RED)
            draw_text(f"Not reloaded: {self.reloader.error[:400]}", 14, 102, align=0)

    def run_command(self, symbol):
        session, banner = self.session, self.get_banner()
        if symbol == key.R and self.disconnect_reason:
            self.connect()
        elif symbol in (key.F5, key.F9) and not self.is_host:
            return "Only the host can save and load"
        elif symbol == key.R and self.is_host and banner and RESTART_HINT in banner[2]:
            session.restore_bytes(session.game.make_world(session.world.catalog).to_bytes())
        elif symbol == key.F5:
            self.save_path.parent.mkdir(parents=True, exist_ok=True)
            session.world.save(self.save_path)
            return "Saved"
        elif symbol == key.F9:
            if not self.save_path.exists():
                return "No save yet"
            session.restore_bytes(self.save_path.read_bytes())
            return "Loaded"

    def on_key_press(self, symbol, modifiers):
        if symbol in (key.TAB, key.ESCAPE) or self.menu == "help":
            self.menu = None if self.menu else "upgrades" if symbol == key.TAB else "help"
        try:
            notice = self.run_command(symbol)
        except (OSError, ValueError) as error:
            notice = str(error)[:240]
        if notice:
            self.notices[notice] = self.time
        self.world_view.update(0)  # a load replaces the actors, and the next event may be a draw

    def on_mouse_press(self, x, y, button, modifiers):
        if self.hovered_upgrade:
            self.session.send("upgrade", self.hovered_upgrade)
        elif self.menu == "help":
            self.menu = None
