"""Proc chains: the reactions that led to a task, as one PROC variable for each."""

from prowess.kernel.core.variables import has_term_type, push_variable
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.enums import ProcPolicy, ReactionCause, TermType
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task, TaskFlag


@kernel_function
def copy_proc_chain(tables: Tables, start_index: int, stop_index: int) -> None:
    """Push the proc chain that the given rows of `scratch` contain."""
    if tables.catalog_flags.has_reactions:
        for index in range(start_index, stop_index):
            variable = tables.scratch[index]
            if has_term_type(tables, variable.key, TermType.PROC):
                push_variable(tables, variable.key, variable.value)


@kernel_function
def is_reaction_suppressed(tables: Tables, task: Task, reaction_index: int) -> bool:
    """Return True if the proc chain of the top task prevents the reaction from firing."""
    reaction = tables.reactions[reaction_index]
    if reaction.is_exempt:
        return False
    is_on_hit = reaction.cause == ReactionCause.DEALT or reaction.cause == ReactionCause.RECEIVED
    if is_on_hit and task.flags & TaskFlag.FROM_REACTION:
        return True
    for index in range(task.variable_start, tables.scratch.header.count):
        key = tables.scratch[index].key
        if has_term_type(tables, key, TermType.PROC):
            earlier_index = tables.terms[key].asset_index
            earlier = tables.reactions[earlier_index]
            if earlier_index == reaction_index or (is_on_hit and earlier.procs == ProcPolicy.NONE):
                return True
            if (
                reaction.is_recursive
                and earlier.is_recursive
                and earlier.cause == reaction.cause
                and earlier.procs != ProcPolicy.ALL
            ):
                return True
    return False


@kernel_function
def count_proc_chain(tables: Tables, task: Task) -> int:
    """Return the number of reactions in the proc chain of the top task."""
    reaction_count = 0
    for index in range(task.variable_start, tables.scratch.header.count):
        reaction_count += has_term_type(tables, tables.scratch[index].key, TermType.PROC)
    return reaction_count
