"""Run a campaign in a process of its own, where a crash or a hang is a failure like any other."""

import faulthandler
import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from unittest import mock

#: Seconds for a hundred cases, which covers compiling on a busy machine.
_PATIENCE = 600


def isolated(environment, function, *arguments):
    """What ``function`` returns in a new interpreter with these variables set."""
    with mock.patch.dict(os.environ, environment):
        with ProcessPoolExecutor(1, get_context("spawn"), faulthandler.enable) as pool:
            return pool.submit(function, *arguments).result()


def watched(count):
    """``range(count)``, but the process ends with a traceback if the loop stops turning."""
    try:
        for number in range(count):
            if number % 100 == 0:
                faulthandler.dump_traceback_later(_PATIENCE, exit=True)
            yield number
    finally:
        # Or else one failure would end a whole run of tests, ten minutes later.
        faulthandler.cancel_dump_traceback_later()
