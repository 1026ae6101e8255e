"""What became of a batch of files."""

from dataclasses import dataclass, field
from pathlib import Path

from spacy_posdar.errors import InputError


@dataclass
class Outcome:
    tagged: int = 0
    already_finished: int = 0
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def files(self) -> int:
        return self.tagged + self.already_finished + len(self.failures)

    def add(self, other: "Outcome") -> None:
        self.tagged += other.tagged
        self.already_finished += other.already_finished
        self.failures += other.failures


def describe(error: Exception, path: Path | None = None) -> str:
    """The cause of an error, naming `path` if the error names no file itself."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    cause = str(error) if isinstance(error, InputError | OSError) else f"{type(error).__name__}: {error}"
    return cause if path is None or path.name in cause else f"{path}: {cause}"
