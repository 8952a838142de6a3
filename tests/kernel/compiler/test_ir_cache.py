"""After an edit, only the affected functions are recompiled, and the result is never stale."""

import ctypes
import os
import sys
from types import ModuleType

import numpy as np
import pytest

from prowess.kernel.compiler import ir_cache
from prowess.kernel.compiler.cache import remove_expired_intermediates
from prowess.kernel.layout.types import Table
from prowess.kernel.targets.cpu.jit import JitKernel

SOURCE = """
from enum import IntEnum

from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.types import Row, Table, TableSet, i8, i16, i64, row

SCALE = 3


class Bonus(IntEnum):
    SMALL = 5
    LARGE = 7


@row
class Item(Row):
    weight: i64
    price: i16


class Shop(TableSet):
    items: Table[Item]


@kernel_function
def get_price(shop: Shop) -> int:
    return shop.items[1].price


@kernel_function
def apply_scale(number: int) -> int:
    return number * SCALE


@kernel_function
def get_total(shop: Shop) -> int:
    return apply_scale(get_price(shop)) + Bonus.SMALL
"""


@pytest.fixture
def run_source(tmp_path, monkeypatch):
    """Return a function that compiles a module, checks its result and lists what was compiled."""
    monkeypatch.setenv("PROWESS_CACHE", str(tmp_path))
    compile_to_ir, compiled_names = ir_cache.compile_to_ir, set()

    def record_compile(function, target):
        compiled_names.add(function.__name__)
        return compile_to_ir(function, target)

    def run(source):
        module = ModuleType("edited_module")
        monkeypatch.setitem(sys.modules, module.__name__, module)
        exec(source, vars(module))
        compiled_names.clear()
        kernel = JitKernel(module.get_total, f"revision{len(list(tmp_path.iterdir()))}")
        memory = np.arange(256, dtype=np.uint8)
        shop = module.Shop()
        shop.items = Table(module.Item, memory.ctypes.data + 128, 2)
        addresses = [
            memory.ctypes.data + 128 * (name == "items") for name in module.Shop.__annotations__
        ]
        pointers = (ctypes.c_int64 * len(addresses))(*addresses)
        assert kernel.bind(ctypes.addressof(pointers))() == module.get_total(shop)
        return compiled_names

    monkeypatch.setattr(ir_cache, "compile_to_ir", record_compile)
    return run


@pytest.mark.parametrize(
    ("old", "new", "expected_names"),
    [
        ("SCALE = 3", "SCALE = 3  # a comment\n\n", set()),
        ("LARGE = 7", "LARGE = 8", set()),
        ("    price: i16", "    stock: i64\n    price: i16", set()),
        ("    items:", "    offers: Table[Item]\n    items:", set()),
        ("SCALE = 3", "SCALE = 4", {"apply_scale"}),
        ("number * SCALE", "number + SCALE", {"apply_scale"}),
        ("items[1]", "items[0]", {"get_price"}),
        ("price: i16", "price: i8", {"get_price"}),
        ("SMALL = 5", "SMALL = 6", {"get_total"}),
        ("(number: int)", "(number: float)", {"apply_scale", "get_total"}),
    ],
)
def test_edit_recompiles_only_affected_functions(run_source, old, new, expected_names):
    assert run_source(SOURCE) == {"get_price", "apply_scale", "get_total"}
    assert run_source(SOURCE.replace(old, new)) == expected_names


def test_corrupt_intermediate_is_recompiled(run_source, tmp_path):
    run_source(SOURCE)
    for path in tmp_path.glob("intermediate/*"):
        path.write_bytes(path.read_bytes()[:-1])
    assert len(run_source(SOURCE)) == 3


def test_remove_expired_intermediates_keeps_recent_files(run_source, tmp_path):
    run_source(SOURCE)
    expired_path, *recent_paths = tmp_path.glob("intermediate/*")
    os.utime(expired_path, (0, 0))
    remove_expired_intermediates()
    assert set(tmp_path.glob("intermediate/*")) == set(recent_paths)
