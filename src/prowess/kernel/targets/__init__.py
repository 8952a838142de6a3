"""Target-specific code: entry points, threading, intrinsic lowering and code generation."""
