"""The evaluator. It sees a trace and an expectation, never the settings, and gives a reason with every verdict."""
