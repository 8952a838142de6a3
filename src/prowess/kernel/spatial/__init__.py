"""The bounding volume hierarchy, and spatial queries over actors."""
