"""From paths and keywords to the engine. The Python API is `public`, and the command is a thin layer beside it."""
