"""Decode the commands of agents, and convert their host addresses."""

from prowess.kernel.fights.agent_steps import observe_squads, queue_actions, step_agents
from prowess.kernel.fights.observations import write_states
from prowess.kernel.fights.seat_values import prepare_seat_values
from prowess.kernel.intrinsics import kernel_function, view_host_bytes, view_host_float32s
from prowess.kernel.layout.commands import Command
from prowess.kernel.layout.runtime import Status
from prowess.kernel.layout.tables import Tables


@kernel_function
def process_agent_command(
    tables: Tables, command: int, output_address: int, masks_address: int, option: int
) -> int:
    """Return a `Status`. After GROW, the same command must be repeated."""
    prepare_seat_values(tables)
    if command == Command.QUEUE_AGENT_ACTIONS:
        return queue_actions(tables, option != 0)
    output = view_host_float32s(output_address)
    if command == Command.WRITE_AGENT_STATES:
        write_states(tables, output)
        return Status.DONE
    if command == Command.STEP_AGENTS:
        return step_agents(tables, output, view_host_bytes(masks_address))
    return observe_squads(tables, output, view_host_bytes(masks_address), option != 0, False)
