"""Speed tricks, applied to a finished model. No model imports them, and no weight is renamed.

docs/performance.md gives each one's gain.
"""
