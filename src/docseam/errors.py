"""The errors that users are meant to see. Each carries the command's exit status."""

from importlib.util import find_spec


class DocseamError(Exception):
    exit_status = 1


class UsageError(DocseamError):
    """A wrong argument or setting."""

    exit_status = 2


class InputRefused(DocseamError):
    """One input cannot be used. The message gives the cause and the remedy, not the file's name."""

    exit_status = 3


class TryAgain(InputRefused):
    """The cause lies outside the input, such as a full disk, so the same input may succeed later."""


class Locked(InputRefused):
    """The input needs a password, or another one."""


class CheckFailed(DocseamError):
    """A data check or a quality gate failed."""

    exit_status = 4


def require_extra(extra: str, *modules: str) -> None:
    """Raise UsageError with how to install an optional part, in place of an ImportError from deep inside it."""
    missing = [name for name in modules if find_spec(name) is None]
    if missing:
        raise UsageError(
            f"this needs the '{extra}' extra ({', '.join(missing)} not found): "
            f'install docseam again as before, with [{extra}] added, as in pip install ".[{extra}]"'
        )
