"""What English text says: verdicts, claims, and whether evidence bears a claim out."""
