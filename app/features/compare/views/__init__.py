"""The comparison, and its cases."""
