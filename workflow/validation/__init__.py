"""Refusing bad input: the errors that say why, and the limits on size."""
