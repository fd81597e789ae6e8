"""Models of observed transitions, their values, and the potentials made from them."""
