"""The stages that train and score the reader."""
