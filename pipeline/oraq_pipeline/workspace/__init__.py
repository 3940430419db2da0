"""Making a workspace, and keeping what is in it safe."""
