"""Talking to a chat service. Nothing is sent before a run starts."""
