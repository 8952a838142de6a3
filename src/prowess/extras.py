"""Checks that the libraries of an optional extra are installed."""

from importlib.util import find_spec


def require_extra(extra: str, *modules: str, reason: str = "") -> None:
    """Raise `ModuleNotFoundError` with install instructions unless all `modules` are installed.

    `reason` is a sentence that starts the message.
    """
    missing = [module for module in modules if find_spec(module) is None]
    if not missing:
        return
    message = (
        f"This needs the '{extra}' extra ({', '.join(missing)} "
        f"{'is' if len(missing) == 1 else 'are'} not installed). "
        f'In a clone of Prowess, run: pip install ".[{extra}]"'
    )
    if libraries := _get_extra_requirements(extra):
        message += (
            " (or anywhere: pip install " + " ".join(f'"{library}"' for library in libraries) + ")"
        )
    raise ModuleNotFoundError(f"{reason} {message}".lstrip(), name=missing[0])


def _get_extra_requirements(extra: str) -> list[str]:
    from importlib.metadata import PackageNotFoundError, requires

    try:
        requirements = [line.partition(";") for line in requires("prowess") or ()]
    except PackageNotFoundError:
        return []
    condition = f"extra == '{extra}'"
    return [
        name.strip()
        for name, _, marker in requirements
        if marker.strip().replace('"', "'") == condition
    ]
