"""The host side of the kernel: table memory and growth, the kernel call loop and threads."""
