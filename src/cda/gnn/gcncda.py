"""GCNCDA: a graph convolution over pairs extracts features, and a forest classifies them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from sklearn.ensemble import RandomForestClassifier
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from cda.gnn.profiles import Profiles, ontology_input
from cda.gnn.training import require_finite, rows_at, to_numpy, torch_device, torch_generator, xavier
from cda.graph import Floats, Ints, Snapshot
from cda.katz.similarity import fill, semantic, semantic_by_rarity
from cda.models import Model
from cda.scorer import FactorScorer
from cda.settings import setting


@dataclass(frozen=True)
class Gcncda(Model):
    title = "GCNCDA"
    citation = "Wang et al. 2020"
    caveat = (
        "The authors' code lacks the graph and the classifier: the graph follows a third party's version, "
        "and a random forest stands in for Forest PA."
    )

    size: int = setting(128, 1, 1024)
    lr: float = setting(0.1, 1e-6, 1)
    weight_decay: float = setting(0.0, 0, 1)
    epochs: int = setting(20, 1, 100_000)
    trees: int = setting(50, 1, 10_000)

    def fit(self, snapshot: Snapshot, seed: int = 0, device: str = "cpu") -> FactorScorer:
        profiles, rng = Profiles(snapshot, self.title, torch_device(device)), np.random.default_rng(seed)
        pairs = profiles.pairs
        profiles.require_memory(32, len(pairs) * (100 * self.size + 100 * self.trees))
        sem = semantic(snapshot)
        sd = fill((sem + semantic_by_rarity(snapshot)) / 2, profiles.disease_gip())
        network = GcncdaNetwork(profiles, sd, self.size, torch_generator(rng)).to(profiles.device)
        groups, diseases, labels = profiles.labelled(pairs.draw_unknown(rng, len(pairs)))
        optimiser = torch.optim.Adam(
            network.parameters(), self.lr, weight_decay=self.weight_decay, fused=True
        )
        profiles.train(
            "gcncda", self.epochs, optimiser, lambda: cross_entropy(network(groups, diseases), labels.long())
        )

        with torch.no_grad():
            features = network.extractor()
        require_finite(extracted := features(groups, diseases), "gcncda")
        forest = RandomForestClassifier(self.trees, min_samples_leaf=2, random_state=rng.integers(2**32))
        forest.fit(to_numpy(extracted), to_numpy(labels))
        return profiles.scorer(
            lambda *pair: forest.predict_proba(to_numpy(features(*pair)))[:, 1], ontology_input(sem)
        )


class GcncdaNetwork(nn.Module):
    """A pair's neighbours are the other known pairs with its circRNA or its disease."""

    def __init__(self, profiles: Profiles, sd: Floats, size: int, generator: torch.Generator) -> None:
        super().__init__()
        self.profiles, pairs, gc = profiles, profiles.pairs, profiles.circrna_gip()
        self.gc, self.sd = profiles.tensor(gc), profiles.tensor(sd)
        self.row_sums = gc @ profiles.sizes, sd.sum(1)
        self.known = profiles.matrix.toarray()
        self.degrees = self.known.sum(1), profiles.sizes @ self.known
        self.known_pairs = profiles.group[pairs.circrnas], pairs.diseases
        self.first = xavier(generator, profiles.diseases + len(profiles.group), size)  # W0
        self.second = xavier(generator, size, 2)  # W1

    def forward(self, groups: Ints, diseases: Ints) -> Tensor:
        """Two logits for each pair. The known pairs must come first, in their order."""
        hidden = self.extractor()(groups, diseases).relu() @ self.second
        return self._propagator(hidden[: len(self.profiles.pairs)])(hidden, groups, diseases)

    def extractor(self) -> Callable[[Ints, Ints], Tensor]:
        """U = P X W0, for any groups and diseases."""
        profiles = self.profiles
        of_diseases = self.sd @ self.first[: profiles.diseases]
        of_groups = profiles.project(self.gc, self.first[profiles.diseases :])

        def projected(groups: Ints, diseases: Ints) -> Tensor:
            total = profiles.tensor(self.row_sums[0][groups] + self.row_sums[1][diseases])
            return (rows_at(of_groups, groups) + rows_at(of_diseases, diseases)) / total[:, None]

        propagate = self._propagator(projected(*self.known_pairs))
        return lambda groups, diseases: propagate(projected(groups, diseases), groups, diseases)

    def _propagator(self, of_known: Tensor) -> Callable[[Tensor, Ints, Ints], Tensor]:
        """P without a matrix: the sum over a pair's neighbours is its circRNA's sum plus its disease's."""
        profiles = self.profiles
        sent = of_known * self._scale(*self.known_pairs)
        by_group, by_disease = (
            sent.new_zeros(count, sent.shape[1]).index_add(
                0, torch.as_tensor(ends, device=profiles.device), sent
            )
            for ends, count in zip(self.known_pairs, self.known.shape, strict=True)
        )
        by_circrna = by_group / profiles.tensor(profiles.sizes)[:, None]

        def propagate(values: Tensor, groups: Ints, diseases: Ints) -> Tensor:
            # A known pair is in both sums, and should count once.
            scale, own = self._scale(groups, diseases), profiles.tensor(1 - 2 * self.known[groups, diseases])
            return scale * (
                own[:, None] * scale * values + rows_at(by_circrna, groups) + rows_at(by_disease, diseases)
            )

        return propagate

    def _scale(self, groups: Ints, diseases: Ints) -> Tensor:
        count = 1 + self.degrees[0][groups] + self.degrees[1][diseases] - 2 * self.known[groups, diseases]
        return self.profiles.tensor(count**-0.5)[:, None]
