"""A small job: two of three lamps are to be lit."""

from support import LAMPS

JOB = """\
domain: lamps.rddl
instance: lamps.rddl
training: {config: quick.yaml}
lookups:
  switches: {hall: [1, 2], porch: [3, 4, 3.14159], attic: [5, 6]}
topics:
  lit: {type: sensor_msgs/msg/JointState, silence: 60}
facts:
  lit(?lamp): {topic: lit, field: name}
actions:
  press(?lamp):
    server: press
    type: nav2_msgs/action/NavigateToPose
    goal:
      pose: switches(?lamp)
      behavior_tree: ?lamp
    timeout: 60
settle: 0.2
patience: 60
"""


def write_job(folder, *changes, domain=LAMPS):
    """`changes` are pairs of a text in the job and its replacement."""
    text = JOB
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (folder / "lamps.rddl").write_text(domain)
    (folder / "quick.yaml").write_text("episodes: 300\n")
    (folder / "job.yaml").write_text(text)
    return folder / "job.yaml"
