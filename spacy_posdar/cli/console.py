"""What commands say on standard error: errors, warnings and progress."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import typer

from spacy_posdar.errors import InputError
from spacy_posdar.reports.escape import printable
from spacy_posdar.tagging.outcome import describe

if TYPE_CHECKING:
    from tqdm import tqdm


def say(message: str) -> None:
    """Print one line on standard error, above any progress bar."""
    from tqdm import tqdm

    tqdm.write(printable(message), file=sys.stderr, nolock=True)


def warn(message: str) -> None:
    say(f"warning: {message}")


def with_plain_errors(command: Callable[..., None]) -> Callable[..., None]:
    """End a command with one line and status 1 on an error that its user can mend."""

    @wraps(command)
    def run(*args: Any, **kwargs: Any) -> None:
        try:
            command(*args, **kwargs)
            sys.stdout.flush()
        except BrokenPipeError:
            raise  # Typer ends quietly on a closed pipe.
        except (InputError, OSError) as error:
            say(f"error: {describe(error)}")
            raise typer.Exit(1) from None

    return run


def progress_bar(unit: str, total: int | None = None, *, wanted: bool = True) -> "tqdm":
    """A bar that appears in a terminal once the work has taken a second, and is cleared at its end."""
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # Its thread could hold a lock while workers are forked.
    return tqdm(total=total, unit=f" {unit}", delay=1, leave=False, disable=None if wanted else True)


def exit_on_failures(failures: list[str]) -> None:
    for failure in sorted(failures):
        say(f"error: {failure}")
    if failures:
        raise typer.Exit(1)
