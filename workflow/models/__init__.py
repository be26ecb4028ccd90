"""The models that answer or grade: a chat service, or a small one on this machine."""
