"""LSE (Van Gysel et al. 2016), HEM (Ai et al. 2017) and ZAM (Ai et al. 2019)."""

from torch import Tensor

from pipeline.search.latent.attention import ZeroAttention
from pipeline.search.latent.base import Batch, Model, Request
from pipeline.search.params import ModelParams


class Lse(Model):
    """Learns to find an item from its reviews' n-grams. It never sees a query or a user."""

    starts_at_zero = ("item",)
    learns_from_queries = False

    @property
    def window(self) -> int:
        return self.params.window

    def intent(self, request: Request) -> Tensor:
        return self.encode(request.words)

    def loss(self, batch: Batch) -> Tensor:
        has_words = self.is_present(batch.ngrams[:, 0])
        return (self.sampled(self.encode(batch.ngrams), "item", batch) * has_words).sum()


class Hem(Model):
    """Users and items each predict the words of their reviews."""

    starts_at_zero = ("item", "user")
    has_user_vectors = True

    def intent(self, request: Request) -> Tensor:
        return self.user(request.users).lerp(self.encode(request.words), self.params.query_weight)

    def loss(self, batch: Batch) -> Tensor:
        user, item = self.user(batch.request.users), self.vectors("item", batch.targets["item"])
        intent = user.lerp(self.encode(batch.request.words), self.params.query_weight)
        words = self.sampled(user, "word", batch) + self.sampled(item, "word", batch)
        return self.purchase_loss(intent, batch) + words.sum()


class Zam(Model):
    """The user's vector is the query's attention over their purchases and a zero vector."""

    domains = ("item",)

    def __init__(
        self, params: ModelParams, sizes: dict[str, int], relations: tuple[str, ...]
    ) -> None:
        super().__init__(params, sizes, relations)
        self.attend = ZeroAttention(params.dimension, params.heads)

    def intent(self, request: Request) -> Tensor:
        query = self.encode(request.words)
        purchases, present = self.history(request, "item")
        user, _ = self.attend(query, purchases, present)
        return user.lerp(query, self.params.query_weight)

    def loss(self, batch: Batch) -> Tensor:
        words = self.sampled(self.vectors("item", batch.targets["item"]), "word", batch)
        return self.purchase_loss(self.intent(batch.request), batch) + words.sum()
