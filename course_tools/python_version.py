"""Refuses a Python that the course cannot run on. make runs this file before it installs."""

import sys

SUPPORTED = ((3, 13), (3, 14))
CURE = (
    "The course needs Python 3.13 or 3.14, and TensorFlow does not run on a newer one yet. "
    "Install Python 3.14 beside this one, and run: make lab PYTHON=python3.14"
)

if __name__ == "__main__" and sys.version_info[:2] not in SUPPORTED:
    sys.exit("This is Python " + sys.version.split()[0] + ". " + CURE)
