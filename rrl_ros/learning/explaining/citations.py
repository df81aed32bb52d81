"""Why a rule list takes this action, and not that one: the rule that came first."""

from collections.abc import Iterator
from dataclasses import dataclass

from rrl_ros.learning.choice import TIE
from rrl_ros.learning.explaining.reasons import Appraisal, Comparison, Contribution


@dataclass(frozen=True)
class Precedence(Comparison):
    """Each side has the first rule that proposes it, if any does. Its weight is its rank."""

    def __str__(self) -> str:
        if not self.own:
            return f"no rule proposes {self.action}, nor anything else that is allowed"
        cited = f"{self.action} by {self.own[0].rule}"
        if not self.rivals:
            return f"{cited}; no rule proposes {self.rival}"
        if abs(self.lead) <= TIE:
            return f"{cited}; chance chose it over {self.rival}"
        return f"{cited}; {self.rival} only by {self.rivals[0].rule.partition(':')[0]}"


class Citation(Appraisal):
    def _compare(self, option: int, rival: int) -> Comparison:
        lead = float(self._values[option] - self._values[rival])
        labels = self._label(option), self._label(rival)
        return Precedence(*labels, lead, [*self._cite(option)], [*self._cite(rival)])

    def _cite(self, option: int) -> Iterator[Contribution]:
        listed = self._rule_list
        assert listed
        if (rank := int(self._values[option])) > 0:
            number = len(listed.rules) - rank
            cited = f"rule {number + 1}: {listed.sources[number].text}"
            yield Contribution(self._label(option), rank, cited)
