"""The thesis's learner: Double Q(λ) with iFDD+, ensembles and MQTE."""
