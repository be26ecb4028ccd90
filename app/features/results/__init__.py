"""The workbench: the live run, its score and its cases."""
