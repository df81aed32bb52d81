# Time-bounded goals, as in Ng 2022, section 5.3.2: pass this to --timing.
durations:   # seconds, about as a TIAGo takes them in the flat
  localise: 4
  find_person: 20
  move: 12
  talk_to_person: 2.5
  pick_up: 14
  take: 16
  put_down: 12
  give: 16
deadlines:
  - {within: 100, staggered: true}   # each person's two requests get 100 s and 200 s
