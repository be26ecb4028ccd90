"""Decide: the gate, the cost and the brief."""
