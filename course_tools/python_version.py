"""Refuses a Python that the course cannot run on. make runs this file before it installs."""

import sys

SUPPORTED = ((3, 11), (3, 12), (3, 13))
CURE = (
    "The course needs Python 3.11, 3.12 or 3.13, the versions that its libraries support. "
    "Install Python 3.13 and run: make lab PYTHON=python3.13"
)

if __name__ == "__main__" and sys.version_info[:2] not in SUPPORTED:
    sys.exit("This is Python " + sys.version.split()[0] + ". " + CURE)
