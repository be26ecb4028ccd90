"""Chat messages and tool calls, whether they come in a file, a reply, a stream, a trace or an object."""
