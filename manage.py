#!/usr/bin/env python
from gradcast.cli import main

if __name__ == "__main__":
    main()
