"""A progress bar for a terminal or a notebook."""

import sys
import time

DELAY_SECONDS = 1.0
WIDTH = 30


def is_watched() -> bool:
    return sys.stderr is not None and ("ipykernel" in sys.modules or sys.stderr.isatty())


class Bar:
    """Appears once a solve has run for a second, and is erased when it ends."""

    def __init__(self, always: bool) -> None:
        self._always = always
        self._start = time.monotonic()
        self._shown = 0

    def __call__(self, finished: int, total: int) -> None:
        elapsed = time.monotonic() - self._start
        if not self._always and (elapsed < DELAY_SECONDS or not is_watched()):
            return
        bar = ("#" * (WIDTH * finished // total)).ljust(WIDTH, ".")
        line = f"[{bar}] {finished:,} of {total:,} systems, {elapsed:.0f} s"
        self._shown = max(self._shown, len(line))
        print(f"\r{line}", end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self._shown:
            print(f"\r{' ' * self._shown}\r", end="", file=sys.stderr, flush=True)
