#!/usr/bin/env python
from breachclock.cli import main

if __name__ == "__main__":
    main()
