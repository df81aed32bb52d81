<?xml version="1.0"?>
<package format="3">
  <name>nav2_msgs</name>
  <version>0.1.0</version>
  <description>The one action of nav2_msgs that rrl_ros needs, for where that package is not installed.</description>
  <maintainer email="maintainers@example.org">The rrl_ros developers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>
  <depend>builtin_interfaces</depend>
  <depend>geometry_msgs</depend>
  <exec_depend>rosidl_default_runtime</exec_depend>
  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
