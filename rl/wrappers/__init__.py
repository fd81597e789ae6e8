"""Wrappers for single environments, vector environments and Stable-Baselines3's `VecEnv`.

What a wrapper does is a `Listener` (recording, shaping, events, online), written once. How an
environment reports its steps and resets is an adapter (single, vector, sb3), also written once.
`base.Wrapper` joins one of each.
"""
