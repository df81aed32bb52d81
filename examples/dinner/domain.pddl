; Waiters serve the courses of a meal in order, which a scenario alone cannot ask for.
(define (domain dinner)
  (:requirements :typing :durative-actions :universal-preconditions :disjunctive-preconditions)
  (:types waiter dish place)
  (:predicates
    (waiter_at ?w - waiter ?p - place)
    (dish_at ?d - dish ?p - place)
    (empty_handed ?w - waiter)
    (carries ?w - waiter ?d - dish)
    (ordered ?d - dish ?p - place)
    (comes_before ?earlier ?later - dish)
    (served ?d - dish))

  (:durative-action drive
    :parameters (?w - waiter ?from ?to - place)
    :duration (= ?duration 12)
    :condition (at start (waiter_at ?w ?from))
    :effect (and (at start (not (waiter_at ?w ?from))) (at end (waiter_at ?w ?to))))

  (:durative-action collect
    :parameters (?w - waiter ?d - dish ?p - place)
    :duration (= ?duration 14)
    :condition (and
      (at start (empty_handed ?w)) (at start (dish_at ?d ?p)) (over all (waiter_at ?w ?p)))
    :effect (and
      (at start (not (empty_handed ?w))) (at start (not (dish_at ?d ?p))) (at end (carries ?w ?d))))

  (:durative-action serve
    :parameters (?w - waiter ?d - dish ?p - place)
    :duration (= ?duration 16)
    :condition (and
      (at start (carries ?w ?d)) (at start (ordered ?d ?p)) (over all (waiter_at ?w ?p))
      (at start (forall (?e - dish) (imply (comes_before ?e ?d) (served ?e)))))
    :effect (and
      (at start (not (carries ?w ?d)))
      (at end (empty_handed ?w)) (at end (dish_at ?d ?p)) (at end (served ?d)))))
