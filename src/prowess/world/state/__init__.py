"""A world's state outside the kernel: snapshots, canonical columns, checksums and validation."""
