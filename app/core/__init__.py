"""The state, the events, the open suite and long work. Every screen builds on these."""
