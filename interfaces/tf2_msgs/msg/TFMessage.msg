# Some edges of the tree of frames, as /tf and /tf_static carry them.
geometry_msgs/TransformStamped[] transforms
