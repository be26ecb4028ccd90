"""The small entailment model that runs on the user's machine: what it is, where its files are, and how it is run."""
