"""The concepts that a vocabulary allows, and how larger ones are made of smaller."""

from collections.abc import Collection, Iterator, Sequence
from itertools import permutations, product

from rrl_ros.learning.settings import Addition
from rrl_ros.learning.vocabulary import Signature, Vocabulary
from rrl_ros.logic.concepts import CARRIED, Arc, Concept, Link, Op, Sort, about, negation

_PAIRED = 40
"""The most concepts of one level to combine with others."""


class Grammar:
    def __init__(self, vocabulary: Vocabulary, additions: Collection[Addition]) -> None:
        self._vocabulary, self._additions = vocabulary, additions
        self.primitives: list[Concept] = []
        self._links: dict[Sort, list[tuple[Link, Sort]]] = {}
        """Those that lead to each sort, with the sort that they come from."""
        self.here: Concept | None = None
        for name, signature in vocabulary.predicates.items():
            if not name.startswith(("same:", "type:")):
                self._read(name, signature)
        if self.here:  # a way may take any of the relations between places, such as north and east
            sort, links = self.here.sort, self._links.get(self.here.sort, [])
            ways = [arc for (arc,), source in links if source == sort and arc.source < arc.target]
            links += [(tuple(ways), sort)] * (len(ways) > 1)

    def _read(self, name: str, signature: Signature) -> None:
        def sort_of(slot: tuple[int, ...]) -> Sort:
            return tuple(signature[place] for place in slot)

        vocabulary, arity = self._vocabulary, len(signature)
        op = Op.SUM if name in vocabulary.numeric else Op.SOME
        slots = vocabulary.slots(signature)
        ends = {slot: sort_of(slot) for slot in slots}
        for pair in vocabulary.coordinates:
            if len(set(signature)) == 1 and signature[0] in pair:
                place = pair.index(signature[0])
                ends = {(*[CARRIED] * place, p, *[CARRIED] * (1 - place)): pair for (p,) in slots}
        for slot, sort in ends.items() or [((), ())]:
            self.primitives.append(Concept(op, sort, link=(Arc(name, arity, slot),)))
        if name == vocabulary.knowledge.location:
            self.here = self.primitives[-1]
        for source, target in permutations(ends, 2):
            link = (Arc(name, arity, source, target),)
            self._links.setdefault(ends[target], []).append((link, ends[source]))

    def _is_truth(self, link: Link) -> bool:
        return link[0].predicate not in self._vocabulary.numeric

    def simplest(self) -> Iterator[Concept]:
        yield from self.primitives
        for concept in self.primitives if "counts" in self._additions else ():
            if concept.op == Op.SOME and concept.link[0].arity > len(concept.sort):
                yield concept._replace(op=Op.SUM)

    def chains(self, concepts: Sequence[Concept]) -> Iterator[Concept]:
        """Whether a link leads to one of them, to how many, and in how many steps."""
        for concept in _signed(concepts):
            for link, source in self._links.get(concept.sort, ()):
                if "chains" in self._additions and self._is_truth(link):
                    yield Concept(Op.SOME, source, (concept,), link)
                if "counts" in self._additions:
                    yield Concept(Op.SUM, source, (concept,), link)
                if self._measures(link, source, concept):
                    yield Concept(Op.DISTANCE, source, (concept,), link)

    def routes(self, concepts: Sequence[Concept]) -> Iterator[Concept]:
        """The distance to one of them, within another."""
        for goal, within in permutations(_signed(concepts[:_PAIRED]), 2):
            for link, source in self._links.get(goal.sort, ()):
                if self._measures(link, source, goal) and within.sort == source:
                    yield Concept(Op.DISTANCE, source, (goal, within), link)

    def _measures(self, link: Link, source: Sort, goal: Concept) -> bool:
        is_wanted = "closure" in self._additions or "distance" in self._additions
        is_a_place = Op.CLOSER not in (goal.op, negation(goal).op)
        return is_wanted and is_a_place and self._is_truth(link) and source == goal.sort

    def conjunctions(self, some: Sequence[Concept], others: Sequence[Concept]) -> Iterator[Concept]:
        for first, second in product(_signed(some[:_PAIRED]), _signed(others[:_PAIRED])):
            if "chains" in self._additions and first.sort and first.sort == second.sort:
                yield about(Op.AND, first, second)

    def comparisons(self, numbers: Sequence[Concept]) -> Iterator[Concept]:
        """Of fluents that are numbers, with each other and along links."""
        fluents = [each for each in numbers if each.link[0].predicate in self._vocabulary.numeric]
        for left, right in permutations(fluents, 2):
            if right.sort in (left.sort, ()):
                yield about(Op.LESS, left, right)
        for number in fluents:
            for link, source in self._links.get(number.sort, ()):
                yield Concept(Op.SUM, source, (number,), link)

    def tests(
        self, number: Concept, thresholds: Sequence[float], simplest: Sequence[Concept]
    ) -> Iterator[Concept]:
        """What can be true or false of a number."""
        is_distance = number.op == Op.DISTANCE
        if is_distance and "closure" in self._additions:
            yield about(Op.REACHES, number)
        if is_distance and "distance" not in self._additions:
            return
        if is_distance and self.here and self.here.sort == number.sort:
            yield about(Op.CLOSER, number, self.here)
            return
        for threshold in () if is_distance else thresholds:
            yield about(Op.AT_LEAST, number, threshold=threshold)
            if number.sort and threshold in (1, 2, 3):
                yield about(Op.EXACTLY, number, threshold=threshold)
        if number.sort and "extremes" in self._additions:
            rivals = [each for each in _signed(simplest) if each.sort == number.sort]
            for op in (Op.LEAST, Op.MOST):
                yield about(op, number)
                yield from (about(op, number, among) for among in rivals)

    def summaries(self, concept: Concept) -> Iterator[Concept]:
        """What a concept of things says about the state as a whole."""
        places = tuple(range(len(concept.sort)))
        everything = (Arc(f"type:{','.join(concept.sort)}", len(places), (), places),)
        if concept.op == Op.DISTANCE:
            if self.here and self.here.sort == concept.sort and "distance" in self._additions:
                yield Concept(Op.MINIMUM, (), (concept, self.here))
        elif concept.is_number:
            yield Concept(Op.SUM, (), (concept,), everything)
        else:
            for operand in _signed([concept]):
                yield Concept(Op.SOME, (), (operand,), everything)
            if self.here and self.here.sort == concept.sort:
                yield Concept(Op.SOME, (), (about(Op.AND, self.here, concept),), everything)
            if "counts" in self._additions:
                yield Concept(Op.SUM, (), (concept,), everything)


def _signed(concepts: Sequence[Concept]) -> list[Concept]:
    return [each for concept in concepts for each in (concept, negation(concept))]
