"""The pageqa library. It knows nothing of where a project keeps its artifacts."""
