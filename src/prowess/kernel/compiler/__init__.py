"""The Numba front end, which compiles kernel functions to linked LLVM IR for a target."""
