"""The layout of `policy.json`."""

from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeInt

from rrl_ros.documents import Share, Strict
from rrl_ros.kernels import Floats
from rrl_ros.learning.approximation import Approximation
from rrl_ros.learning.contexts import ContextName
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.q_function import Manner
from rrl_ros.learning.settings import Mqte
from rrl_ros.learning.vocabulary import Vocabulary
from rrl_ros.logic.concepts import Concept, Link, Op, Sort, with_operands
from rrl_ros.logic.literals import Literal, in_order

FORMAT = "rrl_ros policy"
VERSION = 2


class _Concept(NamedTuple):
    op: str
    sort: Sort
    operands: tuple[NonNegativeInt, ...]
    """Earlier concepts, by their place in the list."""
    link: Link
    threshold: float


class _Literal(NamedTuple):
    predicate: str | NonNegativeInt
    """A name, or the place of a concept."""
    terms: tuple[int | str, ...]
    negated: bool


class _Member(Strict):
    features: list[list[list[_Literal]]]
    owners: tuple[tuple[NonNegativeInt, str], ...]
    parents: list[list[tuple[NonNegativeInt, NonNegativeInt]]]
    contexts: tuple[ContextName, ...]
    share: Share


class Manifest(Strict):
    format: str
    version: int
    method: Annotated[str, Field(pattern="^lq$")]
    vocabulary: Vocabulary
    manner: Manner
    mqte: Mqte | None = None
    concepts: list[_Concept]
    approximations: Annotated[list[_Member], Field(min_length=1, max_length=2)]
    weights: Annotated[str, Field(pattern=r"^weights-[0-9a-f]{16}\.npy$")]

    @classmethod
    def of(cls, policy: Policy, weights: str) -> "Manifest":
        blocks = [[[*map(in_order, b)] for b in each.features] for each in policy.approximations]
        used = (
            each.predicate for member in blocks for b in member for feature in b for each in feature
        )
        concepts = with_operands(each for each in used if isinstance(each, Concept))
        places = {concept: place for place, concept in enumerate(concepts)}

        def stored(each: Literal) -> _Literal:
            predicate = each.predicate
            return _Literal(
                predicate if isinstance(predicate, str) else places[predicate], *each[1:]
            )

        return cls(
            format=FORMAT,
            version=VERSION,
            method="lq",
            vocabulary=policy.vocabulary,
            manner=policy.manner,
            mqte=policy.mqte,
            concepts=[
                _Concept(op.name.lower(), sort, tuple(places[e] for e in operands), link, threshold)
                for op, sort, operands, link, threshold in concepts
            ],
            approximations=[
                _Member(
                    features=[[[*map(stored, feature)] for feature in block] for block in own],
                    owners=each.owners,
                    parents=each.parents,
                    contexts=each.contexts,
                    share=each.share,
                )
                for each, own in zip(policy.approximations, blocks, strict=True)
            ],
            weights=weights,
        )

    def policy(self, weights: Floats) -> Policy:
        """Raises ValueError or LookupError where the parts do not fit together."""
        concepts: list[Concept] = []
        for op, sort, operands, link, threshold in self.concepts:
            parts = tuple(concepts[each] for each in operands)
            concepts.append(Concept(Op[op.upper()], sort, parts, link, threshold))

        def literal(each: _Literal) -> Literal:
            predicate = each.predicate
            return Literal(
                predicate if isinstance(predicate, str) else concepts[predicate], *each[1:]
            )

        members, used = [], 0
        for each in self.approximations:
            features = [[frozenset(map(literal, feature)) for feature in b] for b in each.features]
            member = Approximation(
                features, [], each.owners, each.parents, each.contexts, each.share
            )
            for block in member.blocks_of_rows:
                member.weights.append(
                    weights[used : (used := used + len(features[block]))].tolist()
                )
            members.append(member)
        if weights.shape != (used,) or weights.dtype != float or not np.isfinite(weights).all():
            raise ValueError
        return Policy(self.vocabulary, tuple(members), self.manner, self.mqte)
