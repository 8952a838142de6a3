"""Actor lifecycle, clocks, cloning, loading, compaction and properties."""
