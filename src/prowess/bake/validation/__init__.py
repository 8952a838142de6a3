"""Validation of catalog tables from a file, so that no value can crash the kernel."""
