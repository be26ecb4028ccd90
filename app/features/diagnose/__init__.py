"""Diagnose: explanations, the sweep and the audit."""
