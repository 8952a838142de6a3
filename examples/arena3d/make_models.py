"""Generate the files in `models`: python examples/arena3d/make_models.py"""

from pathlib import Path

from modelling.characters import build_drake, build_golem, build_knight
from modelling.scenery import build_arena


def write_models(output_directory):
    for build_model in (build_knight, build_golem, build_drake, build_arena):
        build_model().write(output_directory / f"{build_model.__name__.removeprefix('build_')}.glb")


if __name__ == "__main__":
    write_models(Path(__file__).with_name("models"))
