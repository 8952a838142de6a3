"""The conversion from seconds to flicks, which the bake, the world and the kernel share."""

from prowess.kernel.layout.enums import FLICKS_PER_SECOND
from prowess.kernel.layout.limits import MAX_SECONDS


def convert_to_flicks(seconds: float) -> int:
    """Clamp `seconds` to ±MAX_SECONDS, and round it to the nearest flick. Halves round up.

    The kernel compiles this function too, so it calls only `int`.
    """
    if seconds > MAX_SECONDS:
        seconds = MAX_SECONDS
    elif seconds < -MAX_SECONDS:
        seconds = -MAX_SECONDS
    scaled = seconds * FLICKS_PER_SECOND + 0.5
    truncated = int(scaled)
    return truncated - 1 if truncated > scaled else truncated
