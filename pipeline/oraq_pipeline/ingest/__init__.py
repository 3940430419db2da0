"""What the ingest stage does to a download's pictures."""
