"""Generate docs/cookbook.md from examples/recipes: `python -m tools.generate_cookbook`."""

import re

from tests.support.paths import RECIPES_DIRECTORY, REPOSITORY_ROOT

COOKBOOK_PATH = REPOSITORY_ROOT / "docs" / "cookbook.md"
GENRES = {
    "shooter": "Shooter",
    "moba": "MOBA",
    "mmo": "MMO",
    "arpg": "Action RPG",
    "other": "Others",
}
GENERATED_HEADING = "## Recipes\n"


def parse_recipe(recipe_path):
    """Return the recipe's title, summary and asset YAML."""
    text = recipe_path.read_text(encoding="utf-8").partition("\nscenarios:")[0]
    heading, _, assets = text.partition("\n\n")
    title, *summary = [line[2:] for line in heading.splitlines() if line.startswith("# ")]
    return title, "\n".join(summary), assets.strip()


def render_section(recipe_path, heading_level):
    title, summary, assets = parse_recipe(recipe_path)
    name = recipe_path.relative_to(RECIPES_DIRECTORY).as_posix()
    link = f"[{name}](../examples/recipes/{name})"
    return f"{'#' * heading_level} {title}\n\n{summary}\n{link}\n\n```yaml\n{assets}\n```\n"


def render_link(recipe_path):
    title = parse_recipe(recipe_path)[0]
    anchor = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
    return f"[{title}](#{anchor})"


def render_cookbook():
    """Return the page: its existing introduction, followed by a section for each recipe file."""
    introduction = COOKBOOK_PATH.read_text(encoding="utf-8").partition(GENERATED_HEADING)[0]
    table = "| Genre | Recipes |\n|---|---|\n"
    sections = [render_section(RECIPES_DIRECTORY / "basics.yaml", 2)]
    for directory_name, genre in GENRES.items():
        recipe_paths = sorted((RECIPES_DIRECTORY / directory_name).glob("*.yaml"))
        table += f"| {genre} | {', '.join(map(render_link, recipe_paths))} |\n"
        sections += [
            f"## {genre}\n",
            *(render_section(recipe_path, 3) for recipe_path in recipe_paths),
        ]
    return "\n".join([introduction + GENERATED_HEADING, table, *sections])


if __name__ == "__main__":
    COOKBOOK_PATH.write_text(render_cookbook(), encoding="utf-8")
