"""Numba types for rows, tables and table sets. Each is one bare pointer.

There are no reference counts, shapes or strides, so reading a field is one load. Integers of every
width are read as int64, so each function has one signature and matches uncompiled Python.
"""

import ctypes
import operator
import re
import sys
from functools import cache
from typing import Any, get_args, get_origin, get_type_hints

from llvmlite import ir
from numba.core import types
from numba.core.datamodel import models
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_global, signature
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    register_model,
)

from prowess.kernel.compiler.settings import CHECK_BOUNDS, FAULT_SYMBOL
from prowess.kernel.layout.types import (
    HEADER_BYTES,
    HostByte,
    HostFloat32,
    Table,
    TableHeader,
    TableSet,
    get_ctype,
)

INT8, INT64 = ir.IntType(8), ir.IntType(64)
POINTER = INT8.as_pointer()
_UNSIGNED_CTYPES = (ctypes.c_uint8, ctypes.c_uint16)


class PointerType(types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"{type(self).__name__}[{target.__module__}.{target.__name__}]")

    @property
    def key(self) -> Any:
        """Numba interns types by this key. Two classes can have the same name."""
        return self.target


class RowPointer(PointerType):
    pass


class TablePointer(PointerType):
    pass


class TableSetPointer(PointerType):
    pass


for _pointer in (RowPointer, TablePointer, TableSetPointer):
    register_model(_pointer)(models.OpaqueModel)


@cache
def get_numba_type(annotation: Any) -> Any:
    """Return the Numba type for the annotation of a parameter, row field or table item."""
    ctype = get_ctype(annotation)
    if get_origin(ctype) is Table:
        return TablePointer(get_ctype(get_args(ctype)[0]))
    if ctype is type(None):
        return types.none
    if issubclass(ctype, TableSet):
        return TableSetPointer(ctype)
    if issubclass(ctype, ctypes.Structure):
        return RowPointer(ctype)
    if ctype in (bool, ctypes.c_bool):
        return types.boolean
    return (
        types.float64 if issubclass(ctype, float | ctypes.c_double | HostFloat32) else types.int64
    )


@cache
def get_table_set_fields(table_set: type) -> dict[str, Any]:
    return get_type_hints(table_set, include_extras=True)


@cache
def _get_row_fields(row: Any) -> dict[str, Any]:
    return dict(row._fields_)


def _create_placeholder(owner: type, field_name: str = "") -> Any:
    """Return a constant for an offset or size, so that cached IR survives a change of layout."""
    return ir.FormattedConstant(INT64, f"<layout {owner.__module__} {owner.__name__} {field_name}>")


def _get_layout_value(module_name: str, owner_name: str, field_name: str) -> int:
    owner = getattr(sys.modules[module_name], owner_name)
    if not field_name:
        return ctypes.sizeof(owner)
    if issubclass(owner, TableSet):
        return 8 * list(get_table_set_fields(owner)).index(field_name)
    return getattr(owner, field_name).offset


def resolve_layout_placeholders(ir_text: str) -> str:
    """Return `ir_text` with the current offsets and sizes of rows and table sets."""
    pattern = r"<layout (\S+) (\w+) (\w*)>"
    return re.sub(pattern, lambda match: str(_get_layout_value(*match.groups())), ir_text)


def emit_size(item_type: Any) -> Any:
    """Return the byte size of one table item, as a constant."""
    if issubclass(item_type, ctypes.Structure):
        return _create_placeholder(item_type)
    return INT64(8 if issubclass(item_type, TableSet) else ctypes.sizeof(item_type))


def _emit_field_address(builder: Any, pointer: Any, owner: type, field_name: str) -> Any:
    return builder.gep(pointer, [_create_placeholder(owner, field_name)], inbounds=True)


def _load_pointer(builder: Any, address: Any) -> Any:
    loaded = builder.load(builder.bitcast(address, POINTER.as_pointer()))
    # Tables move only between kernel calls, so LLVM may keep their addresses in registers.
    loaded.set_metadata("invariant.load", builder.module.add_metadata([]))
    return loaded


def _create_alias_tag(builder: Any, name: str) -> Any:
    """Return TBAA metadata, which tells LLVM that fields with different names never overlap."""
    add = builder.module.add_metadata
    node = add([name, add(["prowess"]), INT64(0)])
    return add([node, node, INT64(0)])


def _get_storage_type(ctype: Any) -> Any:
    if issubclass(ctype, ctypes.c_double):
        return ir.DoubleType()
    if ctype is HostFloat32:
        return ir.FloatType()
    return ir.IntType(8 * ctypes.sizeof(ctype))


def _emit_load(
    builder: Any, address: Any, ctype: Any, alias: str | None, is_readonly: bool = False
) -> Any:
    if issubclass(ctype, ctypes.Structure):
        return address
    if issubclass(ctype, TableSet):
        return _load_pointer(builder, address)
    value = builder.load(builder.bitcast(address, _get_storage_type(ctype).as_pointer()))
    if alias:
        value.set_metadata("tbaa", _create_alias_tag(builder, alias))
    if is_readonly:
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
    if ctype is ctypes.c_bool:
        return builder.icmp_unsigned("!=", value, INT8(0))
    if issubclass(ctype, ctypes.c_double):
        return value
    if ctype is HostFloat32:
        return builder.fpext(value, ir.DoubleType())
    return builder.zext(value, INT64) if ctype in _UNSIGNED_CTYPES else builder.sext(value, INT64)


def _emit_store(builder: Any, address: Any, ctype: Any, alias: str | None, value: Any) -> None:
    storage_type = _get_storage_type(ctype)
    if ctype is ctypes.c_bool:
        value = builder.zext(value, storage_type)
    elif ctype is HostFloat32:
        value = builder.fptrunc(value, storage_type)
    elif not issubclass(ctype, ctypes.c_double):
        value = builder.trunc(value, storage_type)
    store = builder.store(value, builder.bitcast(address, storage_type.as_pointer()))
    if alias:
        store.set_metadata("tbaa", _create_alias_tag(builder, alias))


def emit_item_address(
    builder: Any, table: Any, item_type: Any, index: Any, *, checked: bool
) -> Any:
    offset = builder.mul(index, emit_size(item_type))
    if checked:
        header = builder.gep(table, [INT64(-HEADER_BYTES)])
        size_address = _emit_field_address(builder, header, TableHeader, "byte_size")
        is_out_of_range = builder.icmp_unsigned(
            ">=", offset, _emit_load(builder, size_address, ctypes.c_int64, None)
        )
        fault_flag = builder.module.globals.get(FAULT_SYMBOL)
        fault_flag = fault_flag or ir.GlobalVariable(builder.module, INT64, FAULT_SYMBOL)
        builder.store(
            builder.or_(builder.load(fault_flag), builder.zext(is_out_of_range, INT64)), fault_flag
        )
        offset = builder.select(is_out_of_range, INT64(0), offset)
    return builder.gep(table, [offset])


def _get_item_alias(item_type: Any) -> str | None:
    # The heap's int64 view overlaps every other item type.
    return None if item_type is ctypes.c_int64 else item_type.__name__


@infer_getattr
class _RowFields(AttributeTemplate):
    key = RowPointer

    def generic_resolve(self, row: RowPointer, name: str) -> Any:
        ctype = _get_row_fields(row.target).get(name)
        return ctype and get_numba_type(ctype)


@infer_getattr
class _TableSetFields(AttributeTemplate):
    key = TableSetPointer

    def generic_resolve(self, table_set: TableSetPointer, name: str) -> Any:
        ctype = get_table_set_fields(table_set.target).get(name)
        return ctype and get_numba_type(ctype)


@infer_getattr
class _TableFields(AttributeTemplate):
    key = TablePointer

    def generic_resolve(self, table: TablePointer, name: str) -> Any:
        # The only public attribute of a `Table` is its header.
        return RowPointer(TableHeader) if name in Table.__slots__ and name[0] != "_" else None


@lower_getattr_generic(RowPointer)
def _get_field(context: Any, builder: Any, row: RowPointer, value: Any, name: str) -> Any:
    address = _emit_field_address(builder, value, row.target, name)
    alias, is_readonly = f"{row.target.__name__}.{name}", hasattr(row.target, "_is_readonly_")
    return _emit_load(builder, address, _get_row_fields(row.target)[name], alias, is_readonly)


@lower_setattr_generic(RowPointer)
def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    row = signature.args[0].target
    ctype = _get_row_fields(row)[name]
    value = context.cast(builder, args[1], signature.args[1], get_numba_type(ctype))
    address = _emit_field_address(builder, args[0], row, name)
    _emit_store(builder, address, ctype, f"{row.__name__}.{name}", value)


@lower_getattr_generic(TableSetPointer)
def _get_table(
    context: Any, builder: Any, table_set: TableSetPointer, value: Any, name: str
) -> Any:
    return _load_pointer(builder, _emit_field_address(builder, value, table_set.target, name))


@lower_getattr_generic(TablePointer)
def _get_header(context: Any, builder: Any, table: TablePointer, value: Any, name: str) -> Any:
    return builder.gep(value, [INT64(-HEADER_BYTES)])


@infer_global(operator.getitem)
class _GetItem(AbstractTemplate):
    def generic(self, args: Any, keywords: Any) -> Any:
        if isinstance(args[0], TablePointer) and isinstance(args[1], types.Integer):
            return signature(get_numba_type(args[0].target), args[0], types.int64)
        return None


@infer_global(operator.setitem)
class _SetItem(AbstractTemplate):
    def generic(self, args: Any, keywords: Any) -> Any:
        if isinstance(args[0], TablePointer) and isinstance(args[1], types.Integer):
            return signature(types.none, args[0], types.int64, get_numba_type(args[0].target))
        return None


class HostInteger(ctypes.c_int64):
    """An item of a host array, which has no `TableHeader` to check bounds against."""


class HostFloat(ctypes.c_double):
    """The floating-point counterpart of `HostInteger`."""


_HOST_ITEM_TYPES = (HostInteger, HostFloat, HostFloat32, HostByte)


@lower_builtin(operator.getitem, TablePointer, types.int64)
def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    item_type = signature.args[0].target
    checked = CHECK_BOUNDS and item_type not in _HOST_ITEM_TYPES
    address = emit_item_address(builder, args[0], item_type, args[1], checked=checked)
    return _emit_load(builder, address, item_type, _get_item_alias(item_type))


@lower_builtin(operator.setitem, TablePointer, types.int64, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, args: Any) -> None:
    item_type = signature.args[0].target
    checked = CHECK_BOUNDS and item_type not in _HOST_ITEM_TYPES
    address = emit_item_address(builder, args[0], item_type, args[1], checked=checked)
    _emit_store(builder, address, item_type, _get_item_alias(item_type), args[2])
