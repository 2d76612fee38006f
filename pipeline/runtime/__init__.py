"""Processes, threads and progress."""
