"""Evaluation of formulas, current attribute values and queries over effect instances."""
