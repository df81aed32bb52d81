"""The PDDL domain of an exported scenario."""

from collections.abc import Collection

FETCHING = {"table": "pick-up", "person": "take"}
HANDING_OVER = {"table": "put-down", "person": "give"}
HANDLING = (*FETCHING.values(), *HANDING_OVER.values())

_HEAD = """\
; Robots that carry one item each. Metres and seconds.
(define (domain deliveries)
  (:requirements :typing :durative-actions :fluents :timed-initial-literals)
  (:types robot item request place - object table person - place)
  (:constants nothing - request)
  (:predicates
    (robot-at ?r - robot ?p - place)
    (idle ?r - robot)
    (empty-handed ?r - robot)
    (holding ?r - robot ?i - item)
    (item-at ?i - item ?p - place)
    (way ?from ?to - place)
    {skills}
    (asks ?q - request ?i - item ?p - place)
    (follows ?q ?earlier - request) ; requests for one item are served in order
    (open ?q - request)
    (served ?q - request)
    {lots})
  (:functions
    (distance ?from ?to - place)
    (pace ?r - robot) ; seconds a metre
    {times})

  (:durative-action move
    :parameters (?r - robot ?from ?to - place)
    :duration (= ?duration (* (distance ?from ?to) (pace ?r)))
    :condition (and
      (at start (can-move ?r)) (at start (idle ?r))
      (at start (robot-at ?r ?from)) (at start (way ?from ?to)))
    :effect (and
      (at start (not (idle ?r))) (at start (not (robot-at ?r ?from)))
      (at end (idle ?r)) (at end (robot-at ?r ?to))))

  (:durative-action find-in-place ; the item is where it is wanted, and needs no robot
    :parameters (?i - item ?q ?earlier - request ?p - place)
    :duration (= ?duration {moment})
    :condition (and
      (at start (asks ?q ?i ?p)) (at start (follows ?q ?earlier)) (at start (served ?earlier))
      (over all (open ?q)) (at start (item-at ?i ?p)))
    :effect (and (at start (not (asks ?q ?i ?p))) (at end (served ?q))))
"""

_FETCH = """
  (:durative-action {skill}
    :parameters (?r - robot ?i - item ?p - {sort})
    :duration (= ?duration ({skill}-time))
    :condition (and
      (at start (can-{skill} ?r)) (at start (idle ?r)) (at start (robot-at ?r ?p))
      (at start (empty-handed ?r)) (at start (item-at ?i ?p)))
    :effect (and
      (at start (not (idle ?r))) (at start (not (empty-handed ?r))) (at start (not (item-at ?i ?p)))
      (at end (idle ?r)) (at end (holding ?r ?i))))
"""

_HAND_OVER = """
  (:durative-action {name}
    :parameters ({parameters} ?p - {sort})
    :duration (= ?duration ({skill}-time))
    :condition (and
      (at start ({lot} {requests})){conditions})
    :effect (and{effects}))
"""
_PARAMETERS = "?r{n} - robot ?i{n} - item ?q{n} ?earlier{n} - request"
_CONDITIONS = """
      (at start (can-{skill} ?r{n})) (at start (idle ?r{n})) (at start (robot-at ?r{n} ?p))
      (at start (holding ?r{n} ?i{n})) (at start (asks ?q{n} ?i{n} ?p)) (over all (open ?q{n}))
      (at start (follows ?q{n} ?earlier{n})) (at start (served ?earlier{n}))"""
_EFFECTS = """
      (at start (not (idle ?r{n}))) (at start (not (holding ?r{n} ?i{n})))
      (at end (idle ?r{n})) (at end (empty-handed ?r{n}))
      (at end (item-at ?i{n} ?p)) (at end (served ?q{n}))"""


def lot_predicate(size: int) -> str:
    return "alone" if size == 1 else f"together-{size}"


def hand_over_action(sort: str, size: int) -> str:
    return HANDING_OVER[sort] + f"-{lot_predicate(size)}" * (size > 1)


def domain_text(sizes: Collection[int], moment: object) -> str:
    """A joint hand-over is one action of several robots, so there is one for each of `sizes`.
    The robots are distinct, since each holds another item.
    """
    sizes = sorted({1, *sizes})
    head = _HEAD.format(
        skills=" ".join(f"(can-{each} ?r - robot)" for each in ("move", *HANDLING)),
        lots=" ".join(f"({lot_predicate(n)} {_each('?q{n}', n, ' ')} - request)" for n in sizes),
        times=" ".join(f"({each}-time)" for each in HANDLING),
        moment=moment,
    )
    fetches = [_FETCH.format(sort=sort, skill=skill) for sort, skill in FETCHING.items()]
    hand_overs = [_hand_over(sort, size) for size in sizes for sort in HANDING_OVER]
    return "".join([head, *fetches, *hand_overs, ")\n"])


def _each(template: str, size: int, between: str = "", skill: str = "") -> str:
    return between.join(template.format(n=n + 1, skill=skill) for n in range(size))


def _hand_over(sort: str, size: int) -> str:
    skill = HANDING_OVER[sort]
    return _HAND_OVER.format(
        name=hand_over_action(sort, size), sort=sort, skill=skill, lot=lot_predicate(size),
        parameters=_each(_PARAMETERS, size, " "), requests=_each("?q{n}", size, " "),
        conditions=_each(_CONDITIONS, size, skill=skill), effects=_each(_EFFECTS, size),
    )  # fmt: skip
