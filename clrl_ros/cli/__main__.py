"""`python -m clrl_ros.cli`."""

import sys

from clrl_ros.cli.main import main

if __name__ == '__main__':
    sys.exit(main())
