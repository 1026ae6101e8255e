"""The error for input that a user can mend."""


class InputError(ValueError):
    """Bad input. The message is one line that names the file, the place and the cause."""


class MissingExtra(InputError, ImportError):
    """An optional dependency is not installed. The message has the command that installs it."""
