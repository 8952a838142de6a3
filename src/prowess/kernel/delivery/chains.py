"""Chains of hops. A chain's variables are its hop index, its victims (ITEM) and a CHAIN marker."""

from prowess.kernel.core.math import is_missing
from prowess.kernel.core.variables import (
    get_variable,
    get_variable_or_default,
    has_term_type,
    is_newest_variable,
    push_variable,
)
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.catalog import Delivery
from prowess.kernel.layout.enums import NONE, TermType, VariableKey
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task


@kernel_function
def is_chain_key(tables: Tables, key: int, includes_hop: bool) -> bool:
    return (
        key == VariableKey.ITEM
        or (includes_hop and key == VariableKey.HOP)
        or has_term_type(tables, key, TermType.CHAIN)
    )


@kernel_function
def leave_chain(tables: Tables, task: Task, resets_hop: bool) -> None:
    """Hide the chain that the top task inherited, by giving it a copy of its other variables."""
    stop_index = tables.scratch.header.count
    index = task.variable_start
    while index < stop_index and not is_chain_key(tables, tables.scratch[index].key, resets_hop):
        index += 1
    if index == stop_index:
        return
    for index in range(task.variable_start, stop_index):
        variable = tables.scratch[index]
        if not is_chain_key(tables, variable.key, resets_hop) and is_newest_variable(tables, index):
            push_variable(tables, variable.key, variable.value)
    task.variable_start = stop_index


@kernel_function
def enter_chain(tables: Tables, task: Task, delivery: Delivery, has_hops: bool) -> bool:
    """Prepare the chain variables of an action's delivery. Return True if it continues a chain.

    Only a delivery that its own hits fire again does, and `chain_term` marks those hits.
    """
    if delivery.chain_term != NONE and not is_missing(
        get_variable(tables, task, delivery.chain_term)
    ):
        return True
    leave_chain(tables, task, has_hops or delivery.chain_term != NONE)
    if delivery.chain_term != NONE:
        push_variable(tables, delivery.chain_term, 1.0)
    return False


@kernel_function
def is_hop(tables: Tables, task: Task) -> bool:
    """Return True if the top task's delivery starts from an earlier victim of its chain."""
    return not is_missing(get_variable(tables, task, VariableKey.ITEM)) and (
        get_variable_or_default(tables, task, VariableKey.HOP, 0.0) > 0.0
    )
