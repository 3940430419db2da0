"""What Oraq stores, and what passes between it and other programs."""
