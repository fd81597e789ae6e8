"""Whole learning methods: each is a function that spends one `Run`."""
