"""A run's settings: their schema, the parts that they name, and the recipes that preset them."""
