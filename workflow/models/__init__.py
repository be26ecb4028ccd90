"""Talking to a model service. Nothing here knows about suites, and nothing is sent before a run starts."""
