"""The `sparsum` command, which is the program that lies beside this file."""

import os
import sys
from pathlib import Path


def main() -> None:
    os.execv(Path(__file__).with_name("sparsum"), sys.argv)
