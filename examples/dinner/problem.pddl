(define (problem soup_then_cake)
  (:domain dinner)
  (:objects
    amber slate - waiter
    soup cake water - dish
    door stove dessert_trolley ana side_table - place)
  (:init
    (waiter_at amber door) (empty_handed amber)
    (waiter_at slate door) (empty_handed slate)
    (dish_at soup stove) (dish_at cake dessert_trolley) (dish_at water dessert_trolley)
    (ordered soup ana) (ordered cake ana) (ordered water side_table)
    (comes_before soup cake))
  (:goal (and (served soup) (served cake) (served water))))
