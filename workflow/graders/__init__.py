"""Graders settle what the checks could not. They read finished runs, and what they cannot decide stays ungraded."""
