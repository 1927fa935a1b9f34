"""Install packages from conda-forge: ``python -m woodlot_hw.sim.conda PREFIX SPEC...``.

It is a program of its own so that it can have an event loop even when called from a notebook.
"""

import asyncio
import os
import sys

import rattler


async def install(prefix: str, *specs: str) -> None:
    """Fill ``prefix`` with the packages in ``specs`` and all that they depend on."""
    records = await rattler.solve(
        ["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, target_prefix=prefix, show_progress=False)


if __name__ == "__main__":
    status = 0
    try:
        asyncio.run(install(*sys.argv[1:]))
    except Exception as error:  # rattler's errors share no base class.
        print(error, file=sys.stderr, flush=True)
        status = 1
    # rattler's threads can crash an interpreter that is shutting down in the usual way.
    os._exit(status)
