"""The one exception that reaches users as a message, without a traceback."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class UserError(Exception):
    """Bad input. The message names the file or key, the place and the cause."""


def nearest(name: object, valid: Iterable[object]) -> str:
    """A sentence that offers the valid name closest to a wrong one."""
    names = [str(each) for each in valid]
    if not names:
        return "None is defined."
    if close := difflib.get_close_matches(str(name), names, n=1, cutoff=0.5):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(names)}."


@contextmanager
def messages(subject: str = "") -> Iterator[None]:
    """End the program with a message, not a traceback, on bad input and on a failing disk."""
    prefix = f"error: {subject}: " if subject else "error: "
    try:
        yield
    except UserError as error:
        raise SystemExit(f"{prefix}{error}") from None
    except BrokenPipeError:
        raise SystemExit(141) from None
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        raise SystemExit(f"{prefix}{place}{error.strerror or error}") from None
    except KeyboardInterrupt:
        raise SystemExit(130) from None
