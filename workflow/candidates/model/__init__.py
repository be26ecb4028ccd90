"""A chat model as the assistant."""
