"""From shards to batches. An epoch is planned from the tables alone; pixels come last."""
