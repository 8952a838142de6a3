"""`prowess schema`: the JSON Schema of asset files."""

import json
from pathlib import Path

import click

from prowess.cli.options import PATH


def generate_schema_json() -> str:
    from prowess.assets import Project

    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps({**dialect, **Project.model_json_schema()}, indent=2) + "\n"


@click.command("schema")
@click.option("-o", "--output", type=PATH, help="Write to this file.")
def command(output: Path | None) -> None:
    """Print the JSON Schema, for completion in editors.

    Inside a project, use a hidden file name such as .schema.json, so that it is not loaded as an
    asset.
    """
    if output is None:
        click.echo(generate_schema_json(), nl=False)
    else:
        output.write_text(generate_schema_json(), encoding="utf-8")
