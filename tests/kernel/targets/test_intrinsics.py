"""Each lowering of the CPU target returns the same results as its Python reference version."""

import ctypes
import inspect
import itertools
import math
from enum import IntEnum
from types import SimpleNamespace

import numpy as np
import pytest

from prowess.kernel import intrinsics
from prowess.kernel.intrinsics import (
    acquire_gil,
    atomic_add,
    atomic_exchange,
    atomic_load,
    clear_row,
    copy_four_items,
    copy_row,
    count_trailing_zeros,
    floor,
    fold_product,
    get_float_bits,
    get_row_index,
    get_rows_address,
    get_thread_id,
    kernel_function,
    prefetch,
    prefetch_for_write,
    release_gil,
    scan_at_most,
    scan_masked_equal,
    scan_overlaps,
    scan_within_limits,
    sqrt,
    view_host_bytes,
    view_host_float32s,
    view_host_floats,
    view_host_integers,
    wrap_int64,
    yield_thread,
)
from prowess.kernel.layout.state import Variable
from prowess.kernel.layout.terrain import Collider
from prowess.kernel.layout.types import AtomicCounter, Table, TableSet, f64, i64, u8
from prowess.kernel.targets.cpu.jit import JitKernel
from prowess.kernel.targets.cpu.lowering import CPU_TARGET
from prowess.world.runtime.buffers import Buffer

ROW_COUNT = 128
INTEGERS = [0, 1, -1, 6, -7, 1 << 40, (1 << 63) - 1, 1 - (1 << 63)]
FLOATS = [0.0, -0.0, 0.5, -1.5, 2.0, 1e300, math.inf, -math.inf, math.nan]


class SampleTables(TableSet):
    integers: Table[i64]
    flags: Table[u8]
    floats: Table[f64]
    limits: Table[f64]
    variables: Table[Variable]
    counters: Table[AtomicCounter]
    colliders: Table[Collider]


ITEM_TYPES = {
    "integers": ctypes.c_int64,
    "flags": ctypes.c_uint8,
    "floats": ctypes.c_double,
    "limits": ctypes.c_double,
    "variables": Variable,
    "counters": AtomicCounter,
    "colliders": Collider,
}


class Case(IntEnum):
    INTEGER_BUILT_INS = 0
    FLOAT_BUILT_INS = 1
    TRAILING_ZEROS = 2
    SCAN_AT_MOST = 3
    SCAN_MASKED_EQUAL = 4
    SCAN_WITHIN_LIMITS = 5
    ATOMICS = 6
    ROWS = 7
    HOST_ARRAYS = 8
    HINTS = 9
    SCAN_OVERLAPS = 10


@kernel_function
def run_case(tables: SampleTables, case: int, first: int, second: int, x: float, y: float) -> int:
    if case == Case.INTEGER_BUILT_INS:
        tables.integers[0] = min(first, second)
        tables.integers[1] = max(first, second)
        tables.integers[2] = abs(first)
        tables.integers[3] = bool(first)
        tables.integers[4] = fold_product(first, second)
        tables.floats[0] = float(first)
        return wrap_int64(first * second)
    if case == Case.FLOAT_BUILT_INS:
        tables.floats[0] = min(x, y)
        tables.floats[1] = max(x, y)
        tables.floats[2] = abs(x)
        tables.floats[3] = floor(x)
        tables.floats[4] = sqrt(x)
        tables.integers[0] = bool(x)
        tables.integers[1] = get_float_bits(x)
        return int(x) if abs(x) < 1e18 else 0
    if case == Case.TRAILING_ZEROS:
        return count_trailing_zeros(first)
    if case == Case.SCAN_AT_MOST:
        return scan_at_most(tables.integers, first, second)
    if case == Case.SCAN_MASKED_EQUAL:
        return scan_masked_equal(tables.flags, first, 0x83, second)
    if case == Case.SCAN_WITHIN_LIMITS:
        return scan_within_limits(tables.floats, first, tables.limits)
    if case == Case.SCAN_OVERLAPS:
        return scan_overlaps(tables.colliders, first, x, y, 1.0)
    if case == Case.ATOMICS:
        tables.integers[0] = atomic_exchange(tables.counters[1], first)
        tables.integers[1] = atomic_add(tables.counters[1], second)
        tables.integers[2] = atomic_add(tables.flags.header, second)
        return atomic_load(tables.counters[1]) + tables.flags.header.count
    if case == Case.ROWS:
        copy_row(tables.variables[first], tables.variables[second])
        clear_row(tables.variables[second])
        copy_four_items(tables.floats, first, tables.limits, second)
        return get_row_index(tables.variables, tables.variables[first])
    if case == Case.HOST_ARRAYS:
        tables.floats[0] = view_host_floats(second)[2]
        tables.floats[1] = view_host_float32s(get_rows_address(tables.limits.header))[1]
        tables.integers[0] = view_host_bytes(get_rows_address(tables.flags.header))[3]
        tables.integers[1] = get_thread_id()
        return view_host_integers(first)[1]
    python_thread_state = release_gil()
    prefetch(tables.integers, first)
    prefetch_for_write(tables.integers, first)
    yield_thread()
    acquire_gil(python_thread_state)
    return 0


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("PROWESS_CACHE", str(tmp_path_factory.mktemp("cache")))
        return JitKernel(run_case, "intrinsics")


def create_buffers():
    rng = np.random.default_rng(0)
    buffers = {name: Buffer(item_type, ROW_COUNT) for name, item_type in ITEM_TYPES.items()}
    buffers["integers"].rows[:] = rng.choice(INTEGERS, ROW_COUNT)
    buffers["flags"].rows[:] = rng.integers(0, 256, ROW_COUNT)
    buffers["floats"].rows[:] = rng.choice(FLOATS, ROW_COUNT)
    buffers["limits"].rows[:] = rng.choice(FLOATS, ROW_COUNT)
    buffers["variables"].rows["key"] = buffers["variables"].rows["value"] = np.arange(ROW_COUNT) + 1
    for field in ("x", "z", "radius"):
        buffers["colliders"].rows[field] = rng.integers(0, 4, ROW_COUNT)
    return buffers


def assert_matches_reference(kernel, case, first=0, second=0, x=0.0, y=0.0):
    actual, expected = create_buffers(), create_buffers()
    addresses = np.array([buffer.address for buffer in actual.values()], np.int64)
    tables = SimpleNamespace(
        **{name: Table(ITEM_TYPES[name], expected[name].address, ROW_COUNT) for name in expected}
    )
    arguments = (case, first, second, x, y)
    assert kernel.bind(addresses.ctypes.data)(*arguments) == run_case(tables, *arguments), arguments
    for name in ITEM_TYPES:
        np.testing.assert_array_equal(actual[name].rows, expected[name].rows, str(arguments))


def test_every_intrinsic_has_a_lowering_and_a_test_case():
    non_intrinsics = {"kernel_function", "cold_function", "inline_function", "get_symbol_name"}
    non_intrinsics |= {"outlined_function", "predict_result", "expect_true", "expect_false"}
    functions = {
        function
        for name, function in inspect.getmembers(intrinsics, inspect.isfunction)
        if function.__module__ == intrinsics.__name__ and name not in non_intrinsics
    }
    assert functions <= CPU_TARGET.lowerings.keys()
    lowered_names = {function.__name__ for function in CPU_TARGET.lowerings}
    assert lowered_names <= set(run_case.__code__.co_names)


def test_integer_built_ins_match_reference(kernel):
    for first, second in itertools.product(INTEGERS, repeat=2):
        assert_matches_reference(kernel, Case.INTEGER_BUILT_INS, first, second)


def test_float_built_ins_match_reference_for_non_finite_values(kernel):
    for x, y in itertools.product(FLOATS, repeat=2):
        assert_matches_reference(kernel, Case.FLOAT_BUILT_INS, x=x, y=y)


def test_count_trailing_zeros_matches_reference_for_every_bit(kernel):
    for bit_index in range(64):
        assert_matches_reference(kernel, Case.TRAILING_ZEROS, -1 << bit_index)


@pytest.mark.parametrize("start", [0, 3, 64])
def test_scans_match_reference_at_any_alignment(kernel, start):
    for max_value in INTEGERS:
        assert_matches_reference(kernel, Case.SCAN_AT_MOST, start, max_value)
    for expected_bits in (0, 1, 0x80, 0x83):
        assert_matches_reference(kernel, Case.SCAN_MASKED_EQUAL, start, expected_bits)
    assert_matches_reference(kernel, Case.SCAN_WITHIN_LIMITS, start)
    for x, z in itertools.product((-2.0, 0.0, 1.5, 3.0, math.nan), repeat=2):
        assert_matches_reference(kernel, Case.SCAN_OVERLAPS, start, x=x, y=z)


def test_atomics_match_reference(kernel):
    assert_matches_reference(kernel, Case.ATOMICS, 1 << 40, -3)


def test_row_intrinsics_match_reference(kernel):
    assert_matches_reference(kernel, Case.ROWS, 5, 9)


def test_host_array_views_match_reference(kernel):
    integers, floats = np.array([3, -4], np.int64), np.array([0.5, 1.5, 2.5])
    assert_matches_reference(kernel, Case.HOST_ARRAYS, integers.ctypes.data, floats.ctypes.data)


@pytest.mark.parametrize("index", [0, -1, 1 << 40])
def test_prefetch_yield_and_gil_release_change_nothing(kernel, index):
    assert_matches_reference(kernel, Case.HINTS, index)
