"""Keeps a run's traffic on loopback, and apart from other runs; and lets its user join it."""

import fcntl
import json
import os
import socket
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from rrl_ros.errors import InputError
from rrl_ros.files import bundled, cache_folder

_DOMAINS = range(101, 20, -1)
"""Higher ones collide with Linux's ephemeral ports, and people choose the low ones."""
_WAYS_OUT = (
    "ROS_DISCOVERY_SERVER", "ROS_STATIC_PEERS", "ROS_LOCALHOST_ONLY", "ROS2_EASY_MODE",
    "FASTDDS_BUILTIN_TRANSPORTS", "FASTDDS_ENVIRONMENT_FILE", "GZ_RELAY",
    "GZ_TRANSPORT_IMPLEMENTATION",
)  # fmt: skip
_SETTINGS = (
    "ROS_DOMAIN_ID", "RMW_IMPLEMENTATION", "ROS_AUTOMATIC_DISCOVERY_RANGE",
    "FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE", "CYCLONEDDS_URI", "GZ_IP",
    "GZ_PARTITION", *_WAYS_OUT,
)  # fmt: skip
"""All that decides whom a process can hear."""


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


def _without_settings() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _SETTINGS}


def _private_gazebo() -> dict[str, str]:
    return {"GZ_IP": "127.0.0.1", "GZ_PARTITION": f"rrl_{uuid.uuid4().hex}"}


def users_environment(*, runs_gazebo: bool) -> dict[str, str]:
    """ROS goes where the user has said. Our Gazebo never needs to leave the machine."""
    return {**os.environ, **(_private_gazebo() if runs_gazebo else {})}


@contextmanager
def isolated_environment() -> Iterator[dict[str, str]]:
    domain, claim = _claim_domain()
    profile = str(bundled("config/fastdds_loopback.xml"))
    with claim:
        yield _without_settings() | {
            "ROS_DOMAIN_ID": str(domain),
            "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
            "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",  # LOCALHOST binds every address
            "FASTDDS_DEFAULT_PROFILES_FILE": profile,
            "FASTRTPS_DEFAULT_PROFILES_FILE": profile,
            **_private_gazebo(),
        }


def domain_of(environment: Mapping[str, str]) -> str:
    return environment.get("ROS_DOMAIN_ID") or "0"


def _records() -> Path:
    """A cache may be shared between users and machines."""
    return cache_folder() / "runs" / f"{socket.gethostname()}-{os.getuid()}"


@contextmanager
def joinable(environment: Mapping[str, str]) -> Iterator[None]:
    """Record a run's settings. The record counts while it is locked, so it lapses with the run."""
    _records().mkdir(parents=True, exist_ok=True)
    record = _records() / f"{uuid.uuid4().hex}.json"
    with record.with_suffix(".draft").open("w", encoding="utf-8") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        json.dump({name: environment[name] for name in _SETTINGS if name in environment}, file)
        file.flush()
        record.with_suffix(".draft").replace(record)
        try:
            yield
        finally:
            record.unlink(missing_ok=True)


def _live_runs() -> Iterator[dict[str, str]]:
    for record in _records().glob("*.json"):
        with suppress(FileNotFoundError), record.open(encoding="utf-8") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                yield json.load(file)
            else:
                record.unlink()


def environment_of_run(domain: int | None) -> dict[str, str]:
    """For joining this user's one live run, or the one in `domain`. Failing that, their own."""
    runs = {domain_of(settings): settings for settings in _live_runs()}
    if domain is None and len(runs) > 1:
        domains = ", ".join(sorted(runs))
        raise InputError(f"runs are live in the ROS domains {domains}; name one with --domain")
    settings = next(iter(runs.values()), None) if domain is None else runs.get(str(domain))
    if settings is not None:
        return _without_settings() | settings
    return dict(os.environ) | ({} if domain is None else {"ROS_DOMAIN_ID": str(domain)})
