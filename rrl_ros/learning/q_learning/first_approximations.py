"""What `td` starts from: base features at weight 0, and what another policy has learned."""

from collections.abc import Iterator
from dataclasses import replace

from rrl_ros.errors import InputError
from rrl_ros.learning.approximation import Approximation, owners_of
from rrl_ros.learning.base_features import first_order_atoms, ground_atoms, lone_types, signed
from rrl_ros.learning.observation import Task
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.q_learning.mbfs import Selection
from rrl_ros.learning.settings import Td
from rrl_ros.learning.vocabulary import SHARED, Vocabulary


def check_start(start: Policy | None, settings: Td) -> None:
    if not start:
        if settings.freeze_transferred:
            raise InputError("`freeze_transferred` needs a policy to start from: give --init")
        return
    if settings.approximation == "ground" or settings.decoupled:
        raise InputError("weights for ground actions cannot be taken over from --init")
    source = start.approximations[0]
    if not source.parents or source.owners or source.contexts != settings.contexts:
        raise InputError(
            "`td` goes on only from a first-order approximation of its own, with shared weights "
            "and the same contexts"
        )


def blanks(tasks: list[Task], settings: Td, selection: Selection | None) -> Iterator[Approximation]:
    """The first-order approximation, the ground one, or both in that order (Eq. 3.8)."""
    vocabulary = tasks[0].vocabulary
    lone = lone_types(vocabulary, [task.problem for task in tasks])
    signatures = [*vocabulary.blocks.values()][1:]
    share = 0.5 if settings.approximation == "ensemble" else 1.0

    def blank(atoms: list[list], *, decoupled: bool) -> Approximation:
        features = [[], *map(signed, atoms)]
        rows = [SHARED, *tasks[0].world.sight.blocks] if decoupled else range(len(features))
        return Approximation(
            features,
            weights=[[0.0] * len(features[block]) for block in rows],
            owners=owners_of(tasks[0]) if decoupled else (),
            parents=[[(0, 0)] * len(block) for block in features],
            share=share,
        )

    if settings.approximation != "ground":
        atoms = [
            [
                each
                for each in first_order_atoms(vocabulary, signature, lone)
                if settings.free_variables or not each.variables
                if not selection or selection.keeps(block, each)
            ]
            for block, signature in enumerate(signatures, SHARED + 1)
        ]
        yield replace(blank(atoms, decoupled=settings.decoupled), contexts=settings.contexts)
    if settings.approximation != "first_order":
        ground = blank([ground_atoms(vocabulary)] * len(signatures), decoupled=True)
        yield _selected(ground, vocabulary, selection) if selection else ground


def _selected(ground: Approximation, vocabulary: Vocabulary, selection: Selection) -> Approximation:
    """After the bias, each fact has two features."""
    omitted = [
        [
            1 + 2 * place + sign
            for place, fact in enumerate(vocabulary.atoms)
            if fact not in selection.facts.get(action, ())
            for sign in (0, 1)
        ]
        for _, action in ground.owners
    ]
    return replace(ground, omitted=omitted)


def augmented(
    blank: Approximation, source: Approximation | None, start: Policy | None, task: Task
) -> Approximation:
    """Eq. 3.5: what `start` has learned in `source`, and at weight 0 the base features it lacks."""
    if not (start and source) or blank.owners:
        return blank
    source = source.carried(start.vocabulary, task.vocabulary)
    missing = [
        [e for e in own if e not in known]
        for own, known in zip(blank.features, source.rules, strict=True)
    ]

    def extended(rows: list[list], filler: object) -> list[list]:
        return [[*row, *[filler] * len(new)] for row, new in zip(rows, missing, strict=True)]

    return replace(
        blank,
        features=[[*own, *new] for own, new in zip(source.features, missing, strict=True)],
        weights=extended(source.weights, 0.0),
        parents=extended(source.parents, (0, 0)),
    )
