"""The colours of teams in the report."""

from prowess.sim.result import Result

ACCENT, WARM, DRAW_COLOUR = "#4a7fe0", "#e0762b", "#98a0ac"
PALETTE = {
    "blue": "#4a7fe0",
    "orange": "#e0822f",
    "green": "#3fa36b",
    "purple": "#9668d1",
    "yellow": "#d4b13a",
    "red": "#d9534f",
}


def get_team_colour(result: Result, team_index: int) -> str:
    """Return the colour that the team is named after, or an unused one. -1 denotes a draw."""
    if team_index < 0:
        return DRAW_COLOUR
    names = [name.lower() for name in result.teams]
    if names[team_index] in PALETTE:
        return PALETTE[names[team_index]]
    unused = [colour for name, colour in PALETTE.items() if name not in names] or [ACCENT]
    return unused[sum(name not in PALETTE for name in names[:team_index]) % len(unused)]
