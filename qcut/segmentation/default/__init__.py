"""The default method: grow regions, cut them, and judge their boundaries."""
