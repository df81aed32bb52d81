# Gr: a free variable stands for any object but the action's arguments (Ng §3.4.2).

learner: td
td: {contexts: [ground]}
