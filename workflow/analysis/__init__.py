"""Reads runs, and replays cases, to say what changed, why, and what to do about it. Nothing here makes a run."""
