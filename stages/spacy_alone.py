"""Import this first to load spaCy without torch, which takes thrice as long as spaCy itself.

spaCy tries to import torch for its neural components, and does without if that fails. Other code
can still import torch afterwards.
"""

import sys
from importlib import import_module

if "torch" not in sys.modules:
    sys.modules["torch"] = None  # type: ignore[assignment]
    import_module("spacy")
    del sys.modules["torch"]
