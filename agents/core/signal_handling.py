"""Graceful shutdown on Ctrl-C and on the termination signals that a job scheduler sends."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_TERMINATION_SIGNALS = [
    getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)
]
_GRACE_SECONDS = 5.0  # Schedulers commonly wait 10 to 30 seconds before they send SIGKILL.


class _StopSignalHandler:
    """Requests a stop on the first signal, and raises KeyboardInterrupt on a later SIGINT.

    Args:
        on_stop: Called on the first signal.
        outer_handler: The SIGINT handler that this one replaces.
        force_after_timeout: Whether to send SIGINT `_GRACE_SECONDS` after a termination signal.
    """

    def __init__(
        self, on_stop: Callable[[], None], outer_handler: object, force_after_timeout: bool
    ) -> None:
        self.on_stop = on_stop
        self.outer_handler = outer_handler
        self.force_after_timeout = force_after_timeout
        self.has_received_signal = False
        # A scheduler signals only once, so this timer sends the second signal.
        self.timer = threading.Timer(_GRACE_SECONDS, os.kill, (os.getpid(), signal.SIGINT))
        self.timer.daemon = True

    def __call__(self, signal_number: int, _frame: object) -> None:
        if not self.has_received_signal:
            self.has_received_signal = True
            self.propagate_stop()
            if self.force_after_timeout and signal_number != signal.SIGINT:
                self.timer.start()
        elif signal_number == signal.SIGINT:
            raise KeyboardInterrupt

    def propagate_stop(self) -> None:
        """Call `on_stop` of this handler and of every enclosing one."""
        self.on_stop()
        if isinstance(self.outer_handler, _StopSignalHandler):
            self.outer_handler.propagate_stop()


@contextmanager
def handle_stop_signals(
    on_stop: Callable[[], None] = lambda: None, *, force_after_timeout: bool = False
) -> Iterator[None]:
    """Handle SIGINT, SIGTERM and SIGHUP by calling `on_stop`, and let the block continue.

    A SIGINT after the first signal raises KeyboardInterrupt. SIGTERM and SIGHUP are not intercepted
    if the program already ignores or handles them, as under nohup. Outside the main thread, no
    handler is installed.

    Args:
        on_stop: Called on the first signal.
        force_after_timeout: Whether to raise KeyboardInterrupt if the block is still running
            `_GRACE_SECONDS` after SIGTERM or SIGHUP.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = _StopSignalHandler(on_stop, signal.getsignal(signal.SIGINT), force_after_timeout)
    previous_handlers = {signal.SIGINT: signal.signal(signal.SIGINT, handler)}
    for signal_number in _TERMINATION_SIGNALS:
        current_handler = signal.getsignal(signal_number)
        if current_handler == signal.SIG_DFL or isinstance(current_handler, _StopSignalHandler):
            previous_handlers[signal_number] = signal.signal(signal_number, handler)
    try:
        yield
    finally:
        handler.timer.cancel()
        for signal_number, previous_handler in previous_handlers.items():
            signal.signal(
                signal_number, signal.SIG_DFL if previous_handler is None else previous_handler
            )
