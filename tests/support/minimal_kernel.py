"""A minimal kernel that compiles quickly. As a script, it prints the result of one command."""

import sys

from prowess.kernel.intrinsics import floor, kernel_function, wrap_int64
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import TaskType


@kernel_function
def hash_integer(number: int) -> int:
    return wrap_int64(number * -7046029254386353131) >> 7


@kernel_function
def run_command(tables: Tables, command: int, number: int, amount: float) -> int:
    if command == TaskType.COMMIT:
        return tables.handles[number]
    if command == TaskType.END:
        return number // 7 * 100 + number % 7 + int(floor(amount)) + abs(number) + bool(amount)
    total = 0
    for step in range(number):
        total ^= hash_integer(step)
    return total


if __name__ == "__main__":
    import prowess
    from prowess.kernel.targets.cpu.jit import JitKernel
    from prowess.world.runtime import storage

    tables = storage.Storage(storage.create_blank_template(prowess.load({})), 1)
    kernel = JitKernel(run_command)
    call = kernel.bind(tables.get_table_set_address(0))
    print(call(*map(int, sys.argv[1:])), "numba" in sys.modules)
