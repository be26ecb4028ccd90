"""What any assistant is given and what it leaves behind: the task and the trace. No expectation is in here."""
