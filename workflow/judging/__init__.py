"""A model as the judge. It reads finished runs, and what it cannot decide stays ungraded."""
