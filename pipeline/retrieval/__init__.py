"""The retriever seam, and each example's best facts and history."""
