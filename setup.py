from pathlib import Path

from setuptools import find_packages, setup

SHARED_FILES = [
    file
    for folder in ("config", "examples", "launch", "rddl", "worlds")
    for file in sorted(Path(folder).rglob("*"))
    if file.is_file() and "__pycache__" not in file.parts
]

setup(
    name="rrl_ros",
    version="0.1.0",
    description="Service robots that learn what to do",
    license="Apache-2.0",
    python_requires=">=3.11",
    packages=find_packages(include=["rrl_ros", "rrl_ros.*"]),
    package_data={"rrl_ros": ["py.typed", "reports/page/*"], "rrl_ros.rddl": ["grammar.lark"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/rrl_ros"]),
        ("share/rrl_ros", ["package.xml"]),
        *((f"share/rrl_ros/{file.parent}", [str(file)]) for file in SHARED_FILES),
    ],
    # Wide enough for the NumPy of a stock ROS 2 install. environment.yml pins what is tested.
    install_requires=[
        "gymnasium>=1.1,<2",
        "lark>=1.1.9,<2",
        "matplotlib>=3.6,<4",
        "numba>=0.60,<0.69",
        "numpy>=1.26,<3",
        "opencv-python-headless>=4.8,<6",
        "pillow>=10.2,<14",
        "pydantic>=2.7,<3",
        "pyyaml>=6.0.1,<7",
        "rich>=13.7,<16",
        "scikit-image>=0.22,<0.27",
        "scipy>=1.11,<2",
        "threadpoolctl>=3.1,<4",
        "typer>=0.16,<0.36",
    ],
    extras_require={
        "experiments": ["dask[distributed]>=2024.8"],
        "planner": ["ortools>=9.10,<10"],
        "pddl": ["ortools>=9.10,<10", "unified-planning>=1.3,<2", "up-aries>=0.5,<0.6"],
    },
    entry_points={"console_scripts": ["rrl = rrl_ros.cli.main:main"]},
)
