"""Metrics, and the controls that put them in perspective."""
