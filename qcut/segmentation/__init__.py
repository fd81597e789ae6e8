"""Dividing a transition graph into segments."""
