"""Ending promptly on Ctrl-C, even while Python cannot raise `KeyboardInterrupt`.

Python notices a signal only between bytecodes, so a long call into compiled code delays it, and
the compiler's own callbacks can swallow it. A second thread hears of the signal at once, gives
the command a moment to unwind, and then ends the process.
"""

import os
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from qcut.files import discard_unfinished

INTERRUPTED = 130

_SECONDS_TO_UNWIND = 0.7


@contextmanager
def ending_promptly(tidy: Callable[[], None]) -> Iterator[None]:
    """Within the block, Ctrl-C ends the process. `tidy` runs first if the block cannot unwind."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    signals, wakeup = socket.socketpair()
    wakeup.setblocking(False)
    unwound = threading.Event()

    def watch() -> None:
        with signals:
            while numbers := signals.recv(64):
                if signal.SIGINT in numbers and not unwound.wait(_SECONDS_TO_UNWIND):
                    discard_unfinished()
                    tidy()
                    os._exit(INTERRUPTED)

    threading.Thread(target=watch, daemon=True).start()
    earlier = signal.set_wakeup_fd(wakeup.fileno())
    try:
        yield
    finally:
        unwound.set()
        signal.set_wakeup_fd(earlier)
        wakeup.close()
