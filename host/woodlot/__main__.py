"""Lets ``python -m woodlot`` stand for the ``woodlot`` command."""

from .cli import main

raise SystemExit(main())
