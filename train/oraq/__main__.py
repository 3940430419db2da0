"""`python -m oraq`, for a caller that must use its own interpreter, whatever the PATH holds."""

from oraq.cli import main

main()
