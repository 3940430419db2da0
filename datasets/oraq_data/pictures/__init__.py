"""Finding, decoding and drawing on pictures, and the frames that their boxes are in."""
