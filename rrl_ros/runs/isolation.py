"""Keeps a run's traffic on loopback, and apart from other runs."""

import os
import socket
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from rrl_ros.files import bundled

_DOMAINS = range(101, 20, -1)
"""Higher ones collide with Linux's ephemeral ports, and people choose the low ones."""
_WAYS_OUT = (
    "ROS_DISCOVERY_SERVER", "ROS_STATIC_PEERS", "ROS_LOCALHOST_ONLY", "ROS2_EASY_MODE",
    "FASTDDS_BUILTIN_TRANSPORTS", "FASTDDS_ENVIRONMENT_FILE", "GZ_RELAY",
    "GZ_TRANSPORT_IMPLEMENTATION",
)  # fmt: skip


def _bind(port: int) -> socket.socket:
    with ExitStack() as on_failure:
        bound = on_failure.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        bound.bind(("127.0.0.1", port))
        on_failure.pop_all()
        return bound


def _claim_domain() -> tuple[int, socket.socket]:
    """The claim is the last port of the domain's range, so it lapses however the run ends."""
    for domain in _DOMAINS:
        first_port = 7400 + 250 * domain
        with suppress(OSError):
            for participant in range(8):  # where the domain's processes would be listening
                _bind(first_port + 10 + 2 * participant).close()
            return domain, _bind(first_port + 249)
    raise OSError(f"all {len(_DOMAINS)} ROS domains that runs may use are taken")


@contextmanager
def isolated_environment() -> Iterator[dict[str, str]]:
    domain, claim = _claim_domain()
    profile = str(bundled("config/fastdds_loopback.xml"))
    with claim:
        yield {name: value for name, value in os.environ.items() if name not in _WAYS_OUT} | {
            "ROS_DOMAIN_ID": str(domain),
            "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
            "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",  # LOCALHOST binds every address
            "FASTDDS_DEFAULT_PROFILES_FILE": profile,
            "FASTRTPS_DEFAULT_PROFILES_FILE": profile,
            "GZ_IP": "127.0.0.1",
            "GZ_PARTITION": f"rrl_{uuid.uuid4().hex}",
        }
