"""`rrl`: the commands, and what an error turns into."""

import io
import sys

import typer

from rrl_ros.cli.allocate import allocate
from rrl_ros.cli.check import check
from rrl_ros.cli.doctor import doctor
from rrl_ros.cli.duty import request, status
from rrl_ros.cli.evaluate import evaluate
from rrl_ros.cli.experiment import experiment
from rrl_ros.cli.explain import explain
from rrl_ros.cli.generate import generate
from rrl_ros.cli.learn_model import learn_model
from rrl_ros.cli.markers import markers
from rrl_ros.cli.run import demo, run
from rrl_ros.cli.simulate import simulate
from rrl_ros.cli.train import train
from rrl_ros.errors import InputError, message_of
from rrl_ros.files import cache_folder
from rrl_ros.installation.needs import CACHE

app = typer.Typer(
    help="Service robots that learn what to do.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # importing Rich would double the time that --help takes
)
for command in (
    demo,
    run,
    request,
    status,
    allocate,
    train,
    evaluate,
    explain,
    experiment,
    learn_model,
    simulate,
    check,
    markers,
    generate,
    doctor,
):
    app.command(short_help=command.__doc__)(command)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="rrl")
    except (InputError, OSError) as error:
        if isinstance(error, OSError) and not (error.filename or CACHE.find()):
            error.filename = cache_folder()  # Numba does not say where it could not write
        print(message_of(error), file=sys.stderr)
        sys.exit(2)
    except UnicodeEncodeError as error:
        print(f"this locale cannot spell {error.object!a}; use one with UTF-8", file=sys.stderr)
        sys.exit(2)
    except ModuleNotFoundError as error:
        print(f"{error}; `rrl doctor` says how to get what is missing", file=sys.stderr)
        sys.exit(2)
