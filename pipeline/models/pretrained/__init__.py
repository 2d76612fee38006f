"""Generators on pretrained models. Of all the generators, only these need transformers."""
