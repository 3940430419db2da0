"""torchrun's entry point: the same as `oraq train`."""

from oraq.cli import train_main

if __name__ == "__main__":
    train_main()
