"""`python -m coopbench`."""

from .cli import main

main(prog_name="coopbench")
