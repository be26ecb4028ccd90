"""Freezing, exporting and importing runs."""
