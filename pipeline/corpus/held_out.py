"""The products that no reader learns from. The shipped one did not, so this must never change."""

from pipeline.facts import digest

# Per cent of products: tested on, and then validated on. ePQA is small, so more of it is tested.
USUAL_SHARES, EPQA_SHARES = (15, 15), (35, 15)


def split_of(asin: str, shares: tuple[int, int] = USUAL_SHARES) -> str:
    test, valid = shares
    place = digest("reader", asin) % 100
    return "test" if place < test else "valid" if place < test + valid else "train"
