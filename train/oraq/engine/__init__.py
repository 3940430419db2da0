"""The one training loop, for every task, student and prior."""
