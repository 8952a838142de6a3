"""Symbols that the CPU object code exports and imports."""

ENTRY_FUNCTIONS = {
    "kernel": "prowess.kernel.targets.cpu.entry:enter_kernel",
    "validation": "prowess.kernel.validation.entry:validate_state",
}
"""The entry function of each library. A prebuilt library loads without importing it."""

ENTRY_SYMBOL = "prowess_enter"  # takes Python objects
C_ENTRY_SYMBOL = "prowess_call"  # takes C values
YIELD_SYMBOL = "sched_yield"
WINDOWS_YIELD_SYMBOL = "SwitchToThread"
PYTHON_API_SYMBOLS = (
    "PyEval_SaveThread",
    "PyEval_RestoreThread",
    "PyErr_Occurred",
    "PyFloat_AsDouble",
    "PyLong_AsLongLong",
    "PyLong_AsVoidPtr",
    "PyLong_FromLongLong",
    "PyThread_get_thread_ident",
)
