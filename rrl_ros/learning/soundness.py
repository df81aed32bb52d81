"""Checks a policy that came from a file. Kernels check no bounds, so nothing may reach them that
points outside its table.
"""

from rrl_ros.learning.approximation import Approximation
from rrl_ros.learning.dead_ends.situations import Situation, describer_of
from rrl_ros.learning.features import facts_of, with_parents
from rrl_ros.learning.policy import Policy
from rrl_ros.learning.vocabulary import SHARED, Signature, Vocabulary
from rrl_ros.logic.concepts import CARRIED, Arc, Concept, Op, Sort
from rrl_ros.logic.literals import Conjunction, Literal
from rrl_ros.logic.matcher import LONGEST_PLAN, VARIABLE_LIMIT, plan

_DEEPEST = 40
_OPERANDS = {
    Op.SOME: (0, 1), Op.SUM: (0, 1), Op.NOT: (1,), Op.AT_LEAST: (1,), Op.EXACTLY: (1,),
    Op.REACHES: (1,), Op.LEAST: (1, 2), Op.MOST: (1, 2), Op.DISTANCE: (1, 2),
}  # fmt: skip


def is_sound(policy: Policy) -> bool:
    """May raise LookupError or ValueError in place of saying no."""
    vocabulary = policy.vocabulary
    return (
        len(vocabulary.types) <= VARIABLE_LIMIT
        and all(
            len(pair) == 2 and {*pair} <= {*vocabulary.types} for pair in vocabulary.coordinates
        )
        and all(len(e.objects) + 1 == len(vocabulary.fluents[e.name]) for e in vocabulary.atoms)
        and all(vocabulary.actions[name][-1] == "int" for name in vocabulary.amounts)
        and all(_fits(each, vocabulary) for each in policy.members)
        and (not policy.intrinsic or _is_alike(policy.intrinsic, policy.approximations[0]))
        and len({bool(each.action) for each in policy.dead_ends}) < 2
        and all(_is_situation(each, vocabulary) for each in policy.dead_ends)
        and _fits(describer_of(policy.dead_ends, vocabulary), vocabulary)
    )


def _is_alike(one: Approximation, other: Approximation) -> bool:
    return (one.owners, bool(one.parents)) == (other.owners, bool(other.parents))


def _is_situation(situation: Situation, vocabulary: Vocabulary) -> bool:
    return (
        [*vocabulary.blocks].index(situation.block) != SHARED
        and situation.failed <= situation.tried
        and not any(each.variables for each in situation.condition)
    )


def _fits(member: Approximation, vocabulary: Vocabulary) -> bool:
    checked: set[int] = set()
    for (owner, _), features in zip(member.owners, member.omitted, strict=bool(member.omitted)):
        if not all(0 < each < len(member.features[owner]) for each in features):
            return False
    for number, (signature, block) in enumerate(
        zip(vocabulary.blocks.values(), member.features, strict=True)
    ):
        if any(block[:1]) or (number and not block):
            return False
        if not all(_is_typed(each, signature, vocabulary, checked) for f in block for each in f):
            return False
        if any(len(plan(facts_of(each), vocabulary.ranges)) > LONGEST_PLAN // 2 for each in block):
            return False
        if not (
            _descends(block, member.parents[number])
            if member.parents
            else with_parents(block) == block
        ):
            return False
    return True


def _descends(block: list[Conjunction], parents: list[tuple[int, int]]) -> bool:
    return all(
        max(pair) < place and block[pair[0]] | block[pair[1]] == feature
        if len(feature) > 1
        else pair == (0, 0)
        for place, (feature, pair) in enumerate(zip(block, parents, strict=True))
    )


def _is_typed(
    literal: Literal, signature: Signature, vocabulary: Vocabulary, checked: set[int]
) -> bool:
    known: dict[int | str, str] = {
        **{each: each for each in vocabulary.types},
        **dict(enumerate(signature)),
    }
    types = tuple(known[term] for term in literal.terms)
    if isinstance(literal.predicate, str):
        return vocabulary.predicates[literal.predicate] == types
    is_slot = literal.terms in ((), *vocabulary.slots(signature))
    return (
        is_slot
        and literal.predicate.sort == types
        and _is_formed(literal.predicate, vocabulary, checked, 0)
    )


def _is_formed(concept: Concept, vocabulary: Vocabulary, checked: set[int], depth: int) -> bool:
    if id(concept) in checked:
        return True
    checked.add(id(concept))
    op, sorts = concept.op, [each.sort for each in concept.operands]
    if depth > _DEEPEST or len(sorts) not in _OPERANDS.get(op, (2,)):
        return False
    if op in (Op.SOME, Op.SUM, Op.DISTANCE):
        ends = {_ends(arc, vocabulary) for arc in concept.link}
        fits = ends == {(concept.sort, sorts[0] if sorts else ())}
    else:
        fits = not concept.link
    if op == Op.MINIMUM:
        fits &= not concept.sort and sorts[0] == sorts[1]
    elif op == Op.LESS:
        fits &= sorts[0] == concept.sort and sorts[1] in (concept.sort, ())
    elif op not in (Op.SOME, Op.SUM):
        fits &= set(sorts) == {concept.sort}
    if op in (Op.REACHES, Op.CLOSER, Op.MINIMUM):
        fits &= concept.operands[0].op == Op.DISTANCE
    return fits and all(
        _is_formed(each, vocabulary, checked, depth + 1) for each in concept.operands
    )


def _ends(arc: Arc, vocabulary: Vocabulary) -> tuple[Sort, Sort] | None:
    signature = vocabulary.predicates[arc.predicate]
    types = dict(enumerate(signature))
    if CARRIED in arc.source:
        types[CARRIED] = vocabulary.partner_of(signature[0])
    source, target = (tuple(types[place] for place in end) for end in (arc.source, arc.target))
    return (source, target) if arc.arity == len(signature) else None
