"""Chart data for assets: montage timelines and level curves."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from prowess.assets import CurveFile, MagnitudeForm, Modifier, importers
from prowess.assets.loading.source_tree import resolve_relative_path
from prowess.bake import Catalog


def build_montage_timeline(catalog: Catalog, name: str) -> dict[str, Any]:
    montage, clips = catalog.project.montages[name], catalog.clips(name)
    length = max((clip.start + clip.length for clip in clips), default=0)
    sections = sorted(montage.sections, key=lambda section: section.at)
    ends = [*(section.at for section in sections[1:]), length]
    return {
        "name": name,
        "slot": montage.slot,
        "length": length,
        "blend_in": montage.blend_in,
        "blend_out": montage.blend_out,
        "clips": [clip._asdict() for clip in clips],
        "sections": [
            {"name": section.name, "from": section.at, "to": end, "next": section.next}
            for section, end in zip(sections, ends, strict=False)
        ],
        "notifies": [
            notify.model_dump() for notify in sorted(montage.notifies, key=lambda notify: notify.at)
        ],
        "states": [notify.model_dump() for notify in montage.notify_states],
    }


def iterate_level_curves(
    asset: Any, file: str | None, label: tuple[str, ...] = ()
) -> Iterator[dict[str, Any]]:
    """Yield each level-dependent magnitude of `asset`, which is defined in `file`."""
    if isinstance(asset, MagnitudeForm):
        points: Any = asset.curve or dict(enumerate(asset.levels or (), start=1))
        if isinstance(points, CurveFile):
            table = resolve_relative_path(Path(file or "").parent, points.file)
            row, sheet, points = points.row, points.sheet, {}
            with suppress(importers.ImportProblem):  # The bake report already lists the problem.
                points = importers.read_curve(table, row, sheet)
        if points:
            yield {"name": " ".join(label), "points": sorted(points.items())}
    elif isinstance(asset, Modifier):
        yield from iterate_level_curves(
            getattr(asset, asset.kind), file, (asset.attribute, asset.kind)
        )
    elif isinstance(asset, BaseModel | dict):
        for key, value in dict(asset).items():
            yield from iterate_level_curves(value, file, (*label, str(key)))
    elif isinstance(asset, list):
        for item in asset:
            yield from iterate_level_curves(item, file, label)
