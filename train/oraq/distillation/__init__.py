"""The teacher's oracle queries, and the losses by which the student imitates it."""
