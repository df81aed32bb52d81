"""Objects that come and go (Ng §5.2). One that is absent has no facts, and no action takes it.

The features are those of all the objects, so none is added or lost on the way (§5.4.1).
"""

from collections.abc import Collection, Iterator, Mapping

from rrl_ros.errors import InputError, did_you_mean
from rrl_ros.learning.vocabulary import Vocabulary
from rrl_ros.rddl.compiler import Probe
from rrl_ros.rddl.formulas import all_of, quantified, read_condition, substituted
from rrl_ros.rddl.parser import parse_formula
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import Constant, Expr, Kind, Variable, atom, operation


def read_presence(type_: str, text: str, problem: Problem, hidden: Collection[str]) -> Expr:
    types = [name for name, values in problem.domain.types.items() if values is None]
    if type_ not in types:
        raise InputError(
            f"there is no type of objects called '{type_}'{did_you_mean(type_, types)}"
        )
    parse_formula(text)
    return read_condition(f"forall_{{?x : {type_}}} [{text}\n]", problem, hidden).operands[0]


class Presence:
    def __init__(
        self, conditions: Mapping[str, str], problem: Problem, vocabulary: Vocabulary
    ) -> None:
        self._domain, self._vocabulary = problem.domain, vocabulary
        self._conditions = {
            type_: read_presence(type_, text, problem, vocabulary.hidden)
            for type_, text in conditions.items()
        }

    def _of(self, terms: Mapping[Expr, str]) -> list[Expr]:
        return [
            substituted(self._conditions[type_], {Variable("?x"): term})
            for term, type_ in terms.items()
            if type_ in self._conditions
        ]

    def masked(self, definitions: Mapping[str, Probe]) -> dict[str, Probe]:
        atoms = {f"ground:{each}": each for each in self._vocabulary.atoms}
        found = {}
        for name, (expr, scope) in definitions.items():
            terms: dict[Expr, str] = {Variable(variable): type_ for variable, type_ in scope}
            if fact := atoms.get(name):
                types = self._domain.fluents[fact.name].parameters
                terms = dict(zip(map(Constant, fact.objects), types, strict=True))
            if needs := self._of(terms):
                expr = operation(
                    "*" if name in self._vocabulary.numeric else "^", expr, all_of(needs)
                )
            found[name] = expr, scope
        return found

    def advice(self) -> Iterator[Expr]:
        for action in self._domain.of_kind(Kind.ACTION):
            scope = tuple((f"?#{place}", type_) for place, type_ in enumerate(action.parameters))
            if needs := self._of({Variable(variable): type_ for variable, type_ in scope}):
                taken: Expr = atom(action.name, *dict(scope))
                if action.default is not False:
                    taken = operation("~=", taken, Constant(action.default or 0))
                yield quantified("forall", scope, operation("=>", taken, all_of(needs)))
