"""Run one seeded campaign at full length, and print what it covered."""

import argparse
import json
from importlib import import_module

CAMPAIGNS = ("images", "replies", "firmware", "inferences", "planted", "install")

parser = argparse.ArgumentParser(prog="scripts/campaign", description=__doc__)
parser.add_argument("name", choices=CAMPAIGNS)
parser.add_argument("--count", type=int, default=argparse.SUPPRESS)
parser.add_argument("--seed", type=int, default=argparse.SUPPRESS)
options = vars(parser.parse_args())
outcome = import_module(f"campaigns.{options.pop('name')}").campaign(**options)
print(json.dumps(outcome, indent=2, sort_keys=True))
