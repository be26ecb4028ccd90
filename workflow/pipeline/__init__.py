"""The built-in assistant: six stages that turn a task into a trace. Start with `controller`."""
