"""`oraq compare`: whether runs really differ. Nothing here imports torch."""
