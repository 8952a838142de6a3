"""The result of a scenario, and its failures."""

from dataclasses import dataclass, field


def format_value(value: object) -> str:
    """Return `value` in the YAML notation of a scenario."""
    if value is None:
        return "null"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value + 0.0:.12g}".replace("inf", ".inf")
    if isinstance(value, list):
        return f"[{', '.join(map(format_value, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {format_value(item)}" for key, item in value.items()) + "}"
    return str(value)


@dataclass(frozen=True)
class Failure:
    """A failed expectation, or an action that raised an error."""

    time: float
    actor: str
    """The actor's name in the scenario."""
    key: str
    """The expectation or action, such as `attributes.Health` or `press`."""
    expected: object = None
    actual: object = None
    error: str | None = None
    """The error message, if no comparison was possible."""

    def __str__(self) -> str:
        outcome = (
            self.error or f"expected {format_value(self.expected)}, got {format_value(self.actual)}"
        )
        return f"at {format_value(self.time)} s, {self.actor} {self.key}: {outcome}"


@dataclass(frozen=True)
class ScenarioResult:
    name: str
    runtime: str
    failures: list[Failure] = field(default_factory=list)
    checks: int = 0
    """The number of values compared."""
    skipped: bool = False
    """True if the scenario requires the other runtime."""

    @property
    def passed(self) -> bool:
        return not self.failures and not self.skipped

    @property
    def status(self) -> str:
        return "skipped" if self.skipped else "failed" if self.failures else "passed"

    def __str__(self) -> str:
        lines = [f"{self.name}: {self.status}", *(f"  {failure}" for failure in self.failures)]
        return "\n".join(lines)
