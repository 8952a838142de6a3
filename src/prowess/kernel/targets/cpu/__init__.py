"""The CPU target, which compiles the kernel to native code that Python calls."""
