"""Grading what words cannot: the local model and the judge."""
