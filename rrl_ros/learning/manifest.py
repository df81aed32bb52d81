"""The layout of `policy.json`."""

from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from rrl_ros.documents import Share, Strict
from rrl_ros.kernels import Floats
from rrl_ros.learning.approximation import Approximation
from rrl_ros.learning.contexts import ContextName
from rrl_ros.learning.dead_ends.situations import Situation
from rrl_ros.learning.policy import Method, Policy
from rrl_ros.learning.q_function import Manner
from rrl_ros.learning.settings import Mqte
from rrl_ros.learning.vocabulary import Vocabulary
from rrl_ros.logic.concepts import Concept, Link, Op, Sort, with_operands
from rrl_ros.logic.literals import Conjunction, Literal, in_order

FORMAT = "rrl_ros policy"
VERSION = 4
OLDEST_VERSION = 2
"""Later versions have only added keys, which have defaults."""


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
    omitted: list[list[int]] = Field(default_factory=list)


class _Situation(Strict):
    block: str
    condition: list[_Literal]
    tried: Annotated[PositiveInt, Field(le=1 << 53)]
    failed: PositiveInt
    action: str
    heeded: bool


class Manifest(Strict):
    format: str
    version: int
    method: Method
    vocabulary: Vocabulary
    manner: Manner
    mqte: Mqte | None = None
    concepts: list[_Concept]
    approximations: Annotated[list[_Member], Field(max_length=2)]
    intrinsic: _Member | None = None
    dead_ends: list[_Situation] = Field(default_factory=list)
    weights: Annotated[str, Field(pattern=r"^weights-[0-9a-f]{16}\.npy$")] | None = None
    rules: Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")] | None = None
    """The digest of `rules.txt` as it was saved, which tells whether someone has edited it."""

    @model_validator(mode="after")
    def _check_kind(self) -> "Manifest":
        is_list = self.method == "cerrla"
        if {bool(self.rules), not self.weights, not self.approximations} != {is_list}:
            raise ValueError("it needs either rules, or approximations and weights")
        return self

    @classmethod
    def of(cls, policy: Policy, digest: str) -> "Manifest":
        features = [f for each in policy.members for block in each.features for f in block]
        features += [each.condition for each in policy.dead_ends]
        used = (each.predicate for feature in features for each in in_order(feature))
        concepts = with_operands(each for each in used if isinstance(each, Concept))
        places = {concept: place for place, concept in enumerate(concepts)}

        def stored(feature: Conjunction) -> list[_Literal]:
            return [
                _Literal(
                    predicate if isinstance(predicate, str) else places[predicate], terms, negated
                )
                for predicate, terms, negated, _ in in_order(feature)
            ]

        def member(each: Approximation) -> _Member:
            return _Member(
                features=[[*map(stored, block)] for block in each.features], owners=each.owners,
                parents=each.parents, contexts=each.contexts, share=each.share,
                omitted=each.omitted,
            )  # fmt: skip

        return cls(
            format=FORMAT,
            version=VERSION,
            method=policy.method,
            vocabulary=policy.vocabulary,
            manner=policy.manner,
            mqte=policy.mqte,
            concepts=[
                _Concept(op.name.lower(), sort, tuple(places[e] for e in operands), link, threshold)
                for op, sort, operands, link, threshold in concepts
            ],
            approximations=[*map(member, policy.approximations)],
            intrinsic=member(policy.intrinsic) if policy.intrinsic else None,
            dead_ends=[
                _Situation.model_validate(each._asdict() | {"condition": stored(each.condition)})
                for each in policy.dead_ends
            ],
            weights=None if policy.rule_list else f"weights-{digest}.npy",
            rules=digest if policy.rule_list else None,
        )

    def policy(self, weights: Floats) -> Policy:
        """Raises ValueError or LookupError where the parts do not fit together."""
        concepts: list[Concept] = []
        for op, sort, operands, link, threshold in self.concepts:
            parts = tuple(concepts[each] for each in operands)
            concepts.append(Concept(Op[op.upper()], sort, parts, link, threshold))

        def restored(feature: list[_Literal]) -> Conjunction:
            return frozenset(
                Literal(name if isinstance(name, str) else concepts[name], terms, negated)
                for name, terms, negated in feature
            )

        members, used = [], 0
        for each in filter(None, (*self.approximations, self.intrinsic)):
            features = [[*map(restored, block)] for block in each.features]
            member = Approximation(
                features, [], each.owners, each.parents, each.contexts, each.share, each.omitted
            )
            for block in member.blocks_of_rows:
                member.weights.append(
                    weights[used : (used := used + len(features[block]))].tolist()
                )
            members.append(member)
        if weights.shape != (used,) or weights.dtype != float or not np.isfinite(weights).all():
            raise ValueError
        dead_ends = tuple(
            Situation(e.block, restored(e.condition), e.tried, e.failed, e.action, e.heeded)
            for e in self.dead_ends
        )
        intrinsic = members.pop() if self.intrinsic else None
        return Policy(
            self.vocabulary,
            tuple(members),
            self.manner,
            self.mqte,
            dead_ends,
            self.method,
            intrinsic,
        )
