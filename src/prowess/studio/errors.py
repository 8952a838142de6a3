"""Exceptions as sentences for the page, without Python or pydantic terms."""

import traceback
from pathlib import Path

from pydantic import ValidationError

from prowess import BakeError, GoneError, LimitError

_EXPECTATIONS = {
    "greater_than_equal": "must be at least {ge:,}",
    "greater_than": "must be above {gt:,}",
    "less_than_equal": "must be at most {le:,}",
    "missing": "is required",
    "string_too_short": "must not be empty",
    "extra_forbidden": "is not a known key",
    "literal_error": "must be {expected}",
    "no_kind": "needs an action",
}
USER_ERRORS = (ValueError, GoneError, LimitError, OSError)


def _describe_validation_error(error: ValidationError) -> str:
    details = error.errors()[0]
    if details["type"] == "json_invalid":
        return "The request is not valid JSON."
    keys = [key for key in details["loc"] if isinstance(key, str) and key.isidentifier()]
    subject = f"The value of {keys[-1].replace('_', ' ')}" if keys else "The request"
    by_type = {
        "int": "must be a whole number",
        "float": "must be a number",
        "finite": "must be a number",
    }
    template = _EXPECTATIONS.get(details["type"]) or by_type.get(details["type"].partition("_")[0])
    return f"{subject} {(template or 'is not valid').format(**details.get('ctx', {}))}."


def describe_error(error: Exception) -> str:
    """Return a message for the page. Print the traceback of an unexpected `error`."""
    if isinstance(error, ValidationError):
        return _describe_validation_error(error)
    if isinstance(error, BakeError):
        return f"The project does not bake: {error.report.errors[0].cause}"
    if isinstance(error, OSError) and error.strerror:
        return f"{Path(error.filename).name + ': ' if error.filename else ''}{error.strerror}."
    if isinstance(error, USER_ERRORS):
        return str(error)
    traceback.print_exception(error)
    return "An unexpected error occurred. The terminal shows its traceback."
