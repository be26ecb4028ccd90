"""Traces as recorded answers. `spans.py` reads each exporter's file, and `rows.py` what the spans of a trace show."""
