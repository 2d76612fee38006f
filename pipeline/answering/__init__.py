"""Answering new questions with a trained model."""
