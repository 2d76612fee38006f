"""The reader's data, training and scores, for `pageqa preset reader`."""
