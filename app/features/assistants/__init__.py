"""The user's own assistant: a Python function, a URL or a model."""
