"""PAGE on a pretrained encoder-decoder. Only this package needs transformers."""
