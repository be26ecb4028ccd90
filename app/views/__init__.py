"""Pure functions from state to HTML. Each view's module is imported when it is first shown."""
