from rrl_ros.cli.main import main

main()
