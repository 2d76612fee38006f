"""The systems that the paper compares PAGE with (section 5.2), one to a file."""
