"""The stages of dvc.yaml in this folder."""
