"""Changes to the reward that an agent learns from, or to the values that it acts on."""
