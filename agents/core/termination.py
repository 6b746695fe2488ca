"""Cleanup when a scheduler terminates the process."""

from contextlib import AbstractContextManager

from .signal_handling import handle_stop_signals


def raise_on_termination() -> AbstractContextManager[None]:
    """Make SIGTERM and SIGHUP raise KeyboardInterrupt, so that `finally` blocks run."""
    return handle_stop_signals(_raise_keyboard_interrupt)


def _raise_keyboard_interrupt() -> None:
    """Raise KeyboardInterrupt."""
    raise KeyboardInterrupt
