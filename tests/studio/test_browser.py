"""The studio's page, in Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import prowess
from prowess import studio
from prowess.scenario import run_scenario
from prowess.sim import Lab


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    executable = next(filter(None, map(shutil.which, names)), None)
    if executable is None and os.environ.get("CI") == "true":
        pytest.fail("CI must have Chromium on its PATH.")
    if executable is None:
        pytest.skip("No Chromium is on the PATH.")
    prowess.warm()
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=executable)
        yield launched
        launched.close()


@pytest.fixture
def project(project):
    (project / "duel.yaml").write_text(
        "encounters:\n  Duel:\n    time_limit: 1\n    on_time_limit: Red\n"
        "    roster: [Mage, Imp]\n"
        "    teams: {Red: Mage, Blue: Imp}\n    obstacles: [{circle: [0, 3], radius: 1}]\n"
    )
    return project


@pytest.fixture
def page(browser, running_studio):
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    errors = []
    page.on("pageerror", lambda error: errors.append(error.stack))
    page.on(
        "console", lambda message: "Security Policy" in message.text and errors.append(message.text)
    )
    page.on(
        "request",
        lambda request: request.url.startswith(running_studio.url) or errors.append(request.url),
    )
    page.goto(running_studio.url)
    yield page
    page.close()
    assert errors == []


def open_screen(page, screen):
    page.get_by_role("navigation").get_by_text(screen).click()


def get_button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def get_attribute_value(page, attribute):
    return page.locator(".attribute", has_text=attribute).locator(".value b")


def get_field(page, label):
    return page.get_by_label(label, exact=True)


def type_text(field, text):
    """Replace the text of `field` with real keystrokes."""
    field.press("ControlOrMeta+a")
    field.press("Delete")
    field.press_sequentially(text)


def open_route(page, route):
    page.evaluate("(route) => location.hash = route", f"#/{route}")


def save_draft(page):
    page.keyboard.press("Control+s")
    expect(page.get_by_text("Unsaved draft")).to_have_count(0)


def drag_element(page, element, x_offset, y_offset):
    element.hover()
    box = element.bounding_box()
    page.mouse.down()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x + x_offset, y + y_offset, steps=4)
    page.mouse.up()


def test_editor_completes_formula_reports_errors_and_keeps_draft(page, project):
    page.get_by_label("Search the catalog").press_sequentially("hurt\n")
    page.locator(".page").get_by_role("link", name="Edit").press("Enter")
    type_text(get_field(page, "modifiers 1 add"), "-source.Sped")
    expect(page.locator(".field-problem")).to_contain_text("Did you mean 'Speed'?")
    expect(get_button(page, "Save")).to_be_disabled()
    type_text(get_field(page, "modifiers 1 add"), "-source.sp\n * 1.125")
    expect(page.locator(".summary")).to_have_text("At once: Health -source.Speed * 1.125.")
    page.reload()
    expect(get_field(page, "modifiers 1 add")).to_have_value("-source.Speed * 1.125")
    save_draft(page)
    file = project / "abilities.yaml"
    assert "{modifiers: {attribute: Health, add: -source.Speed * 1.125}}" in file.read_text()
    expect(get_button(page, "Undo")).to_be_enabled()
    get_button(page, "Undo").press("Enter")
    expect(get_field(page, "modifiers 1 add")).to_have_value("-10")

    type_text(get_field(page, "modifiers 1 add"), "-3")
    file.write_text(file.read_text().replace("add: -10", "add: -77"))
    expect(page.locator("#edit-status")).to_have_text("Conflict")
    get_button(page, "Discard changes").click()
    expect(get_field(page, "modifiers 1 add")).to_have_value("-77")


def test_editor_drags_curve_and_timeline(page, project):
    open_route(page, "edit/abilities/Bolt")
    drag_element(page, get_field(page, "Point at level 2"), 0, -16)
    get_field(page, "Point at level 3").press("Shift+ArrowDown")
    save_draft(page)
    first, second, third = prowess.load(project).project.abilities["Bolt"].cost["Mana"].levels
    assert (first, round(second), third) == (10, 24, 29)

    open_route(page, "edit/montages/Slash")
    expect(get_field(page, "Window Parry")).to_be_visible()
    second_width = get_field(page, "Window Parry").bounding_box()["width"]
    drag_element(page, get_field(page, "Notify Hit"), second_width, 0)
    drag_element(page, get_field(page, "Window Parry"), second_width / 2, 0)
    get_field(page, "End of Parry").press("ArrowLeft")
    get_field(page, "Section Down").press("Shift+ArrowRight")
    save_draft(page)
    text = (project / "abilities.yaml").read_text()
    for expected in ("{name: Hit, at: 1.5}", "from: 0.5, to: 1.49,", "{name: Down, at: 1.1}"):
        assert expected in text


def test_editor_warns_of_missing_caller_value_and_repeated_cost(page):
    open_route(page, "edit/effects/Hurt")
    type_text(get_field(page, "modifiers 1 add"), "-caller.Damage")
    expect(page.locator("#edit-status")).to_have_text("Lacks a caller value")
    open_route(page, "edit/abilities/Bolt")
    get_button(page, "Add to cost").press("Enter")
    page.keyboard.type("Mana")
    page.keyboard.press("Tab")
    page.keyboard.type("5")
    expect(page.locator(".field-problem")).to_have_text("Mana is listed twice. Keep one entry.")
    expect(get_button(page, "Save")).to_be_disabled()


def test_tables_sort_and_edit_cells_and_catalog_renames(page, project):
    open_route(page, "tables/effects")
    get_button(page, "duration").press("Enter")
    expect(page.locator("tbody th")).to_have_text(["Stun", "Slow", "Hurt"])
    type_text(get_field(page, "Stun duration"), "1.5\n")
    page.keyboard.type("4\n")
    expect(page.locator(".toast")).to_have_text("Set duration of Slow to 4.")
    effects = prowess.load(project).project.effects
    assert (effects["Stun"].duration, effects["Slow"].duration) == (1.5, 4)

    open_route(page, "tables/abilities")
    type_text(get_field(page, "Swing cooldown"), "6\n")
    expect(page.locator(".toast")).to_have_text("Set cooldown of Swing to 6.")

    open_route(page, "catalog/effects/Slow")
    get_button(page, "Rename").press("Enter")
    page.keyboard.type("Chill\n")
    expect(page.locator("h1")).to_have_text("Chill")
    get_button(page, "Delete").press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator(".field-problem")).to_contain_text("abilities.Bolt")


def test_lab_shows_report_and_opens_fight_that_scrubs(page):
    open_screen(page, "Lab")
    type_text(get_field(page, "Fights"), "4\n")
    expect(page.frame_locator("iframe").locator("h1")).to_have_text("Duel: Mage vs Imp")
    get_button(page, "Open seed 3").press("Enter")
    expect(page.locator(".actor header")).to_contain_text("Team Red")
    page.keyboard.press("Space")
    expect(page.locator(".result")).to_have_text("Red wins after 1 s")
    page.keyboard.press(",")
    expect(page.locator(".clock")).to_contain_text("0.95 s")
    expect(page.locator(".actor header .dot")).to_have_css("background-color", "rgb(210, 31, 46)")
    page.get_by_label("Find an actor").press_sequentially("im")
    expect(page.locator(".actor-list button")).to_have_count(1)


def test_lab_stop_button_ends_run_and_allows_another(page):
    open_screen(page, "Lab")
    type_text(get_field(page, "Fights"), "1000000\n")
    expect(get_button(page, "Run")).to_be_disabled()
    expect(page.get_by_label("Fights finished")).not_to_have_attribute("value", "0")
    get_button(page, "Stop").click()
    expect(get_button(page, "Stop")).to_have_count(0)
    finished_count = page.locator(".actor-search .count").inner_text()
    assert 0 < int(finished_count.replace(",", "")) < 1_000_000
    expect(page.frame_locator("iframe").locator("h1")).to_have_text("Duel: Mage vs Imp")
    type_text(get_field(page, "Fights"), "4\n")
    expect(page.locator(".actor-search .count")).to_have_text("4")


def test_lab_matrix_option_adds_each_pair_of_roster_to_report(page):
    open_screen(page, "Lab")
    page.get_by_label("Also each pair of its roster").check()
    type_text(get_field(page, "Fights"), "4\n")
    section = page.frame_locator("iframe").locator("section", has_text="Matchups")
    expect(section.locator("thead th")).to_have_text(["Kind", "Mage", "Imp", "Overall"])
    expect(section.locator("tbody tr")).to_have_count(2)


def test_send_to_game_button_reloads_attached_world(browser, project, wait_until):
    world = prowess.World(prowess.load(project))
    imp = world.spawn("Imp")
    with studio.attach(world, browser=False) as server, browser.new_page() as page:
        page.goto(f"{server.url}#/catalog/effects/Hurt")
        file = project / "abilities.yaml"
        file.write_text(file.read_text().replace("add: -10", "add: -35"))
        expect(page.locator(".page")).to_contain_text("-35")
        imp.now.apply("Hurt")
        assert imp["Health"] == 90
        get_button(page, "Send to the game").click()
        toast = page.get_by_text("The game now runs the saved assets.")
        wait_until(lambda: server.poll() or toast.is_visible())
        imp.now.apply("Hurt")
        assert imp["Health"] == 55


def test_catalog_file_opens_read_only_with_references_and_sandbox(browser, project):
    prowess.save_catalog(prowess.load(project), path := project.parent / "game.catalog")
    with studio.open_project(path, browser=False) as server, browser.new_page() as page:
        page.goto(server.url)
        expect(page.locator(".page header")).to_contain_text("Read-only")
        open_route(page, "catalog/effects/Hurt")
        expect(page.locator(".card", has_text="Used by")).to_contain_text("Bolt")
        expect(page.locator(".page").get_by_role("link", name="Edit")).to_have_count(0)
        open_route(page, "sandbox/spawn/Mage")
        expect(get_attribute_value(page, "Mana")).to_have_text("50")


def test_open_fight_scrubs_to_first_frame(browser, project):
    with studio.open_fight(Lab(project).replay(7), browser=False) as server:
        page = browser.new_page()
        page.goto(server.url)
        get_button(page, "Step").click()
        expect(page.get_by_label("Scrub")).to_be_enabled()
        page.get_by_label("Scrub").press("Home")
        expect(page.locator(".playback-status")).to_have_text("1 frame back")
        expect(page.locator(".actor-search h2")).to_contain_text("Duel, seed 7")
        page.close()


def test_screens_at_half_width_do_not_overflow(page):
    page.set_viewport_size({"width": 700, "height": 800})
    selectors = {
        "catalog/abilities/Swing": ".timeline",
        "edit/abilities/Bolt": ".plot",
        "tables/abilities": ".numbers",
        "sandbox/spawn/Mage": ".attribute",
        "lab": ".report",
    }
    for route, selector in selectors.items():
        open_route(page, route)
        expect(page.locator(selector).first).to_be_visible()
        containers = page.locator("html, .screen, .page, .form-sections")
        assert not containers.evaluate_all(
            "(all) => all.some((e) => e.scrollWidth > e.clientWidth)"
        )


def test_project_that_never_baked_says_so(browser, project):
    (project / "actors.yaml").write_text("actors: [")
    with studio.open_project(project, browser=False) as server:
        page = browser.new_page()
        page.goto(server.url)
        expect(page.locator(".page header")).to_contain_text("This project has not baked yet.")
        page.close()


def test_editor_creates_ability_that_runs_and_saves_as_scenario(page, project):
    open_screen(page, "Edit")
    page.get_by_label("New ability").press("Enter")
    get_field(page, "Name").press_sequentially("Nova")
    page.get_by_label("Give it to").press_sequentially("Mage")
    get_button(page, "Add cost").press("Enter")
    page.keyboard.type("ma\n")
    get_field(page, "cost Mana").press_sequentially("10")
    get_button(page, "Add montages").press("Enter")
    page.keyboard.type("sl\n")
    get_button(page, "Add delivery").press("Enter")
    get_button(page, "Add delivery effects").press("Enter")
    page.keyboard.type("Hurt")
    expect(page.locator(".preview")).to_contain_text("Swing: 1, Nova: 1}")
    expect(page.locator(".summary")).to_contain_text("Hits the target with Hurt. Costs 10 Mana.")
    get_button(page, "Save").dblclick()
    expect(page.locator("h1")).to_have_text("Nova")
    expect(page.locator("#edit-status")).to_have_text("Bakes")
    expect(page.locator(".toast.good")).to_contain_text("Saved Nova")
    assert "# keep this cheap" in (project / "abilities.yaml").read_text()

    open_route(page, "sandbox/spawn/Mage")
    expect(page.locator(".actor h1")).to_have_text("mage")
    page.get_by_label("Kind to spawn").select_option("Imp")
    get_button(page, "Spawn").click()
    expect(page.locator(".actor header")).to_contain_text("target: imp")
    get_button(page, "Fire Nova").click()
    expect(get_attribute_value(page, "Mana")).to_have_text("40")
    get_button(page, "Play").click()
    expect(page.locator(".log")).to_contain_text("imp loses 10 Health from Hurt by mage")
    get_button(page, "Pause").click()
    get_button(page, "Hits").click()
    expect(page.locator(".log-entry span")).to_have_text(["mage hits imp with Nova"])

    page.get_by_label("New scenario's name").press_sequentially("a nova\n")
    expect(page.locator(".toast")).to_have_text("Saved to scenarios/a_nova_scenario.yaml.")
    assert run_scenario(prowess.load(project), "a nova").passed


def test_scenario_playback_marks_failure_and_scrubs(page):
    page.get_by_label("Search the catalog").press_sequentially("wrong expec")
    page.keyboard.press("Enter")
    page.get_by_text("Step through it").click()
    expect(page.locator(".moment.pending")).to_have_count(2)
    get_button(page, "Step").click()
    expect(page.locator(".moment.passed")).to_have_count(1)
    get_button(page, "Play").click()
    expect(page.locator(".moment.failed")).to_contain_text("expected 80, got 90")

    open_screen(page, "Debugger")
    expect(page.locator(".stages")).to_contain_text("delivery")
    box = page.locator("canvas").bounding_box()
    # The camera fits both actors, so the imp is near the top.
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 4)
    expect(page.locator(".actor h1")).to_have_text("imp")
    page.locator(".attribute-toggle", has_text="Speed").click()
    expect(page.locator(".breakdown")).to_contain_text("Slow compound, from mage")
    expect(get_attribute_value(page, "Health")).to_have_text("90")
    page.get_by_label("Scrub").press("Home")
    expect(get_attribute_value(page, "Health")).to_have_text("100")
    open_screen(page, "Sandbox")
    expect(get_button(page, "Do it")).to_be_disabled()
    get_button(page, "Return to the present").click()
    get_button(page, "0.00").first.click()
    expect(page.locator(".clock")).to_have_text("0.00 s frame 1")


def test_file_change_updates_page_and_escapes_names(page, project):
    name = "<img src=x onerror=alert(1)>/#%"
    expect(page.locator("#bake")).to_have_text("Baked")
    (project / "more.yaml").write_text(f'actors: {{"{name}": {{abilities: "<b>Nope"}}}}')
    expect(page.locator("#banner")).to_contain_text("more.yaml:1")
    expect(page.locator(".problem")).to_contain_text("no ability is named '<b>Nope'")
    expect(page.locator(".assets")).to_contain_text("Bolt")

    (project / "more.yaml").write_text(f'actors: {{"{name}": {{abilities: Swing}}}}')
    page.locator(".assets").get_by_text(name).click()
    expect(page.locator("h1")).to_have_text(name)
    page.locator(".page").get_by_role("link", name="Swing").click()
    expect(page.locator(".bar.section")).to_have_text(["Up → Down", "Down"])
    page.go_back()
    page.get_by_text("Spawn in the sandbox").click()
    expect(page.locator(".actor h1")).to_have_text(name)
    expect(page.locator("#screen img")).to_have_count(0)


def test_manual_action_form_sets_attribute_and_map_accepts_input(page):
    open_screen(page, "Sandbox")
    get_button(page, "Spawn").click()
    expect(page.locator(".actor h1")).to_have_text("mage")
    page.get_by_label("Action").select_option("set_base")
    page.get_by_label("Which").press_sequentially("Mana")
    get_button(page, "Do it").click()
    expect(get_field(page, "value")).to_be_focused()  # The browser refuses the empty field.
    page.keyboard.type("7\n")
    expect(get_attribute_value(page, "Mana")).to_have_text("7")

    expect(page.locator(".log")).not_to_contain_text("Mana = 0")
    page.locator("canvas").hover()
    page.mouse.down()
    box = page.locator("canvas").bounding_box()
    page.mouse.move(box["x"] + 60, box["y"] + 60, steps=3)
    page.mouse.up()
    expect(page.locator(".log")).to_contain_text("mage: move to")
    with page.expect_response(
        lambda response: '"viewport":[' in (response.request.post_data or "")
    ) as zoom:
        page.mouse.wheel(0, 200)
    assert zoom.value.ok
    get_button(page, "Fit").click()
