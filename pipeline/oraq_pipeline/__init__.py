"""The offline half of Oraq: the stages that DVC runs, and the commands that show their work."""
