"""Bringing files in, and their preview."""
