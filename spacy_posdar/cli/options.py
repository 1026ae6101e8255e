"""Options that every command which reads transcripts or loads a model can share."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Annotated, Any

from typer import Option

from spacy_posdar.formats import FORMATS, Columns

MODEL = Option(
    "--model", "-m", metavar="NAME", help="One that `posdar models` lists, or a pipeline's folder or package."
)
Model = Annotated[str, MODEL]
InputFormat = Annotated[
    str | None, Option(metavar="NAME", help=f"{', '.join(FORMATS)}. Found from the file if not given.")
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The input's encoding, such as cp1252, if not UTF-8.")
]
_COLUMN_HOLDS = {
    "dialogue": "dialogue ids",
    "speaker": "speakers",
    "text": "what was said",
    "label": "labels",
    "start": "start times",
    "end": "end times",
}
Command = Callable[..., None]


def with_columns(*extra_roles: str) -> Callable[[Command], Command]:
    """Show a command's `columns` parameter as --dialogue-column, --speaker-column, --text-column and so on."""
    roles = ("dialogue", "speaker", "text", *extra_roles)

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            columns = Columns(**{role: given.pop(f"{role}_column") for role in roles})
            command(**given, columns=columns)

        own = signature(command)
        parameters = list(own.parameters.values())
        at = list(own.parameters).index("columns")
        parameters[at : at + 1] = [
            parameters[at].replace(name=f"{role}_column", default=None, annotation=_column_option(role))
            for role in roles
        ]
        run.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
        return run

    return decorate


def _column_option(role: str) -> Any:
    return Annotated[str | None, Option(metavar="NAME", help=f"The column of {_COLUMN_HOLDS[role]}.")]
