import sys

from photosite.cli import start

if __name__ == "__main__":
    sys.exit(start())
