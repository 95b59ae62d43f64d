"""Lets the tests import `orders` as the server does, from wherever pytest is started."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent))
