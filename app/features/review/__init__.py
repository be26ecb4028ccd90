"""Review: a person passes and fails answers."""
