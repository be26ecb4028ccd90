"""The guided path. Its answers are checked against real traces, never against stored ones."""
