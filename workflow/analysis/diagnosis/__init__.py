"""Which stage is to blame, and what would fix a failure."""
