"""A pretrained language model that continues a prompt of facts and history."""
