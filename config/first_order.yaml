# First-order, with τ-iFDD+ and Gr ≺ G ≺ L: Table 3.3's for Recon, Inspection and Service Robot.

learner: td
