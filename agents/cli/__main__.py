"""The entry point of `python -m chipplace_agents.cli`."""

from . import main

if __name__ == "__main__":
    main(prog_name="chipplace")
