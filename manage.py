#!/usr/bin/env python
"""The same command as `codealoud`."""

from annotator.management.cli import main

if __name__ == "__main__":
    main()
