from rrl_ros.simulation.drives import Drives


def test_a_base_that_has_been_told_to_stop_needs_no_steering_while_it_brakes():
    drives = Drives()
    drives.drive(0.0, 0.5, 0.0)
    for _ in range(5):
        drives.update_twist(0.0)
    assert drives.is_driven
    drives.drive(0.1, 0.0, 0.0)
    drives.update_twist(0.1)
    assert drives.twist.any() and not drives.is_driven
