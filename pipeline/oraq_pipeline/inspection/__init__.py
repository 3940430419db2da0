"""Looking at a build, in the terminal and in a browser."""
