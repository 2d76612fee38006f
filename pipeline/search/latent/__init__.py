"""The systems that rank by learned vectors: LSE, HEM, ZAM, DREM and DREM-HGN."""
