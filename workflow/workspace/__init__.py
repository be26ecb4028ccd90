"""A suite as a person brings it: their files, what each is for, and its sets of answers."""
