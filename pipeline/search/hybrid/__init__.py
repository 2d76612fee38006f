"""`hybrid`: a weighted sum of how a product's text matches and how it suits the user."""
