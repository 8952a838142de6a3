"""`prowess new ability`: add an ability to a project's files."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from prowess.cli.options import PATH, bake_project, print_report
from prowess.cli.terminal import CommandError, print_line
from prowess.text import escape_control_characters

if TYPE_CHECKING:
    from prowess import Catalog

# The delivery parameters to prompt for.
_PARAMETERS_BY_SHAPE = {
    "target": ("range",),
    "area": ("radius",),
    "arc": ("radius", "angle"),
    "nearest": ("range", "count"),
    "projectile": ("speed", "range"),
}
_SHAPE_PARAMETERS = ("range", "radius", "angle", "count", "speed")
_WAIT_SYNTAX = "KIND[=VALUE]:ACTION,..."


def _parse_amounts(texts: Sequence[str], option: str) -> dict[str, str]:
    pairs = [text.partition("=") for text in texts]
    if invalid := [name for name, _, amount in pairs if not name.strip() or not amount.strip()]:
        raise CommandError(f"{option} takes ATTRIBUTE=AMOUNT, as in Mana=10, not {invalid[0]!r}.")
    names = [name.strip() for name, _, _ in pairs]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise CommandError(f"{option} names {repeated[0]!r} twice. Give one amount for each.")
    return {name.strip(): amount for name, _, amount in pairs}


def _parse_wait(text: str) -> dict[str, Any]:
    condition, _, actions = text.rpartition(":")
    if not condition:
        raise CommandError(f"A wait is {_WAIT_SYNTAX}, as in delay=0.5:deliver,end; not {text!r}.")
    kind, _, value = (part.strip() for part in condition.partition("="))
    argument = _parse_amounts([value], kind) if kind.startswith("attribute_") else value or True
    return {kind: argument, "do": actions.split(",")}


def _prompt_list(prompt: str, choices: Sequence[str] = ()) -> list[str]:
    if choices:
        ellipsis = ", ..." * (len(choices) > 12)
        print_line((f"  ({', '.join(choices[:12])}{ellipsis})", "dim"))
    values = []
    while value := _prompt_text(f"{prompt} (Enter to continue)").strip():
        values.append(value)
    return values


def _prompt_text(prompt: str) -> str:
    return str(click.prompt(prompt, default="", show_default=False))


def _prompt_choice(prompt: str, choices: Sequence[str]) -> str:
    by_label = {escape_control_characters(choice): choice for choice in choices}
    choice_type = click.Choice(["none", *by_label])
    return by_label.get(
        click.prompt(prompt, "none", type=choice_type, show_choices=len(by_label) < 13), ""
    )


def _prompt_options(catalog: Catalog) -> dict[str, Any]:
    effects = list(catalog.project.effects)
    values: dict[str, Any] = {"name": click.prompt("Name")}
    values["cost"] = _prompt_list("Cost, as ATTRIBUTE=AMOUNT", catalog.attributes)
    values["cooldown"] = _prompt_text("Cooldown in seconds")
    values["shape"] = shape = _prompt_choice("Delivery shape", list(_PARAMETERS_BY_SHAPE))
    if shape:
        values |= {key: _prompt_text(key.capitalize()) for key in _PARAMETERS_BY_SHAPE[shape]}
        values["effect"] = _prompt_list("Effect on targets", effects)
        values["change"] = _prompt_list("Attribute change on targets, as Health=-20")
    values["self_effect"] = _prompt_list("Effect on the owner", () if shape else effects)
    if catalog.montages:
        values["montage"] = _prompt_list("Montage", catalog.montages)
    values["wait"] = _prompt_list("Wait, as delay=0.5:deliver,end")
    values["actor"] = _prompt_choice("Grant to actor kind", catalog.kinds)
    return values


def _build_form_data(options: dict[str, Any]) -> dict[str, Any]:
    changes = _parse_amounts(options["change"], "--change")
    modifiers = [{"attribute": name, "add": amount} for name, amount in changes.items()]
    effects = {f"{options['name'].strip()}Hit": {"modifiers": modifiers}} if modifiers else {}
    cooldown = options["cooldown"]
    if options["charges"]:
        cooldown = {"duration": cooldown, "charges": options["charges"]}
    ability = {
        "tags": list(options["tag"]),
        "cost": _parse_amounts(options["cost"], "--cost"),
        "cooldown": cooldown,
        "blocked_by": list(options["blocked_by"]),
        "input": options["input"],
        "self_effects": list(options["self_effect"]),
        "montages": list(options["montage"]),
        "waits": [_parse_wait(text) for text in options["wait"]],
        "delivery": {key: options[key] for key in ("shape", *_SHAPE_PARAMETERS, "affects")}
        | {"effects": [*effects, *options["effect"]]},
    }
    metadata = {key: options[key] for key in ("name", "actor", "level", "file")}
    return {"ability": ability, "effects": effects, **metadata}


@click.command("ability")
@click.argument("name", default="")
@click.option("--project", "-p", type=PATH, default=".", help="Default: the current directory.")
@click.option("--cost", multiple=True, metavar="ATTRIBUTE=AMOUNT", help="The activation cost.")
@click.option("--cooldown", metavar="SECONDS")
@click.option("--charges", type=click.IntRange(1), metavar="N", help="The cooldown's charges.")
@click.option("--shape", type=click.Choice(list(_PARAMETERS_BY_SHAPE)), help="The delivery shape.")
@click.option("--range", metavar="SIZE")
@click.option("--radius", metavar="SIZE")
@click.option("--angle", metavar="DEGREES")
@click.option("--count", metavar="N")
@click.option("--speed", metavar="SIZE")
@click.option("--affects", type=click.Choice(["enemies", "allies", "all"]))
@click.option("--effect", multiple=True, metavar="EFFECT", help="Applied to its targets.")
@click.option(
    "--change",
    multiple=True,
    metavar="ATTRIBUTE=AMOUNT",
    help="Added to its targets, by a new effect.",
)
@click.option("--self-effect", multiple=True, metavar="EFFECT", help="Applied to its owner.")
@click.option("--montage", multiple=True, metavar="MONTAGE", help="One for each level.")
@click.option("--wait", multiple=True, metavar=_WAIT_SYNTAX, help="As in delay=0.5:deliver,end.")
@click.option("--input", metavar="BUTTON", help="The button that its waits read.")
@click.option("--tag", multiple=True, metavar="TAG", help="Describes the ability.")
@click.option("--blocked-by", multiple=True, metavar="TAG", help="Blocks its activation.")
@click.option("--actor", default="", metavar="KIND", help="The kind of actor to grant it to.")
@click.option("--level", type=click.IntRange(1, 10**6), default=1, metavar="N", help="Its level.")
@click.option("--file", default="", help="In the project. Default: the one with most abilities.")
@click.option("--dry-run", is_flag=True, help="Print the diff, and write nothing.")
def command(project: Path, dry_run: bool, **options: Any) -> None:
    """Add an ability to a project. With no NAME, prompt for each field.

    An amount is a number, a formula, or one number for each level, as in "10;20;30".
    """
    from prowess.bake import Report
    from prowess.studio.editor.ability_form import AbilityForm, plan_ability_edit

    catalog = bake_project(project, scripted=True)
    is_interactive = not options["name"]
    if is_interactive:
        options |= {key: value for key, value in _prompt_options(catalog).items() if value}
    try:
        plan = plan_ability_edit(catalog, project, AbilityForm(**_build_form_data(options)))
        for file, lines in plan.edit.compute_diffs().items():
            print_line((file, "bold"))
            for line in lines:
                print_line((line, {"+": "green", "-": "red", "@": "dim"}.get(line[0], "")))
            print_line()
        print_report(Report(plan.problems), stderr=True)
        if plan.summary is None:
            raise CommandError("The project does not bake with this ability. Nothing was written.")
        print_line(plan.summary)
        if dry_run or (is_interactive and not click.confirm("Write it?", default=True)):
            return
        plan.write_files()
    except ValueError as error:
        raise CommandError(str(error)) from None
    for path in plan.edit.contents:
        print_line(("  wrote ", "green"), plan.edit.get_relative_name(path))
