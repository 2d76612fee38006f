"""`grounded`: answers that are cited or declined, from two small published models."""
