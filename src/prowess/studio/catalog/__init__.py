"""Data for the catalog screen: the asset index, descriptions and timelines."""
