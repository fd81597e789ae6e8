"""From a file or a list of episodes to a `Log`, and from there to a `TransitionGraph`."""
