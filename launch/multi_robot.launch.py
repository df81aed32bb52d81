"""A fleet serves. It takes the arguments of service_robot.launch.py, such as coordination."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource

from rrl_ros.files import bundled


def generate_launch_description() -> LaunchDescription:
    scenario = DeclareLaunchArgument(
        "scenario",
        default_value=str(bundled("worlds/fleet.yaml")),
        description="A scenario file with several robots.",
    )
    source = PythonLaunchDescriptionSource(str(bundled("launch/service_robot.launch.py")))
    return LaunchDescription([scenario, IncludeLaunchDescription(source)])
