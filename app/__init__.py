"""The page, in Python: state, actions and views. It shows what the engine decides, and decides nothing itself."""
