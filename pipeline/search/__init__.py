"""Explainable product search (Ai and Ramasamy, CIKM 2021), on the same corpus."""
