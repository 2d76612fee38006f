"""Batching, optimisation and checkpoints."""
