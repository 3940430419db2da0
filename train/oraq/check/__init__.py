"""`oraq check`: which speed-ups give the right numbers on this machine, and which are faster."""
