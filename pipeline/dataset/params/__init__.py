"""The params of this step, in a module for each stage, so that a new one reruns no other."""
