"""Options that lead from one segment into the next."""
