"""The steps and their exercises."""
