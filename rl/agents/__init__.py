"""Tabular learners, and the loop that runs them."""
