"""Keeps long or unruly work under control: progress, concurrency, time limits, and users' code and patterns."""
