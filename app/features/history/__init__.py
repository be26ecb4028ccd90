"""History: runs from files, over time."""
