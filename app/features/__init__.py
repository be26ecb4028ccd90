"""One folder for each screen. Its `actions` change the state, its `views` draw it, and its `state` serves both."""
