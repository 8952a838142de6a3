"""Compilation of kernel functions to LLVM IR and object code."""

import itertools

import pytest

from prowess.kernel.compiler.branch_hints import LIKELY_WEIGHT
from prowess.kernel.compiler.pipeline import compile_to_ir, link_modules
from prowess.kernel.core.math import is_empty
from prowess.kernel.intrinsics import cold_function, kernel_function
from prowess.kernel.layout.catalog import Effect
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task, TaskType
from prowess.kernel.targets.cpu.jit import JitKernel
from prowess.kernel.targets.cpu.lowering import CPU_TARGET
from tests.support.minimal_kernel import hash_integer, run_command


def test_compiled_kernel_matches_interpreted_kernel(tmp_path, monkeypatch):
    monkeypatch.setenv("PROWESS_CACHE", str(tmp_path))
    kernel = JitKernel(run_command)
    call = kernel.bind(0)
    for arguments in [
        (0, 50, 0.0),
        (TaskType.END, -20, -1.5),
        (TaskType.END, 20, 0.0),
        (0, -1, 0.0),
    ]:
        assert call(*arguments) == run_command(None, *arguments)
    assert call(TaskType.END, 7) == run_command(None, TaskType.END, 7, 0.0)
    for invalid_arguments, error_type in [((0, "x"), TypeError), ((0, 1 << 70), OverflowError)]:
        with pytest.raises(error_type):
            call(*invalid_arguments)


def test_compile_rejects_float_argument_for_integer_parameter():
    @kernel_function
    def hash_half(number: int) -> int:
        return hash_integer(number / 2)

    with pytest.raises(Exception, match="hash_integer"):
        compile_to_ir(hash_half, CPU_TARGET)


def test_compile_disables_inlining_by_task_signature():
    @kernel_function
    def reset_phase(first: Tables, second: Task) -> None:
        second.phase = 0

    @kernel_function
    def get_phase(first: Tables, second: Task) -> int:
        return second.phase

    assert "noinline" in compile_to_ir(reset_phase, CPU_TARGET)
    assert "noinline" not in compile_to_ir(get_phase, CPU_TARGET)


def test_compile_marks_only_readonly_row_loads_invariant():
    @kernel_function
    def get_charges(effect: Effect) -> int:
        return effect.charges

    @kernel_function
    def get_level(task: Task) -> int:
        return task.level

    assert "invariant.load" in compile_to_ir(get_charges, CPU_TARGET)
    assert "invariant.load" not in compile_to_ir(get_level, CPU_TARGET)


def test_compile_weights_branches_on_rare_fields_and_predicted_calls():
    @kernel_function
    def select_by_rare_field(effect: Effect) -> int:
        return 1 if effect.pushes else 2

    @kernel_function
    def select_by_call(effect: Effect) -> int:
        return 1 if is_empty(effect.cues) else 2

    @kernel_function
    def select_by_field(effect: Effect) -> int:
        return 1 if effect.periodic else 2

    assert f"i32 1, i32 {LIKELY_WEIGHT}" in compile_to_ir(select_by_rare_field, CPU_TARGET)
    assert f"i32 {LIKELY_WEIGHT}, i32 1" in compile_to_ir(select_by_call, CPU_TARGET)
    assert f"i32 {LIKELY_WEIGHT}" not in compile_to_ir(select_by_field, CPU_TARGET)


@cold_function
def sum_descending_range(start: int, stop: int) -> int:
    total = 0
    for number in range(start, stop, -3):
        total += number // 8 * 100 + number % 8
    return total


@kernel_function
def sum_ranges(tables: Tables, start: int, stop: int) -> int:
    total = sum_descending_range(start, stop)
    for number in range(start, stop):
        total += number // 4 * 100 + number % 4 + number // -4 + number // (stop - start)
    return total


def test_compiled_ranges_and_divisions_match_python(tmp_path, monkeypatch):
    monkeypatch.setenv("PROWESS_CACHE", str(tmp_path))
    kernel = JitKernel(sum_ranges)
    call = kernel.bind(0)
    for start, stop in itertools.product((-21, -8, 0, 1, 8, 30), repeat=2):
        assert call(start, stop) == sum_ranges(None, start, stop)


def test_link_rejects_undefined_symbol():
    ir_modules = iter([compile_to_ir(run_command, CPU_TARGET)])
    with pytest.raises(TypeError, match=r"undefined symbol .*hash_integer"):
        link_modules(ir_modules, set(), CPU_TARGET)
