"""From which score a picture's detections are worth showing."""

USUAL, SHARE_OF_BEST = 0.3, 0.75
WITHOUT_THRESHOLD = (
    f"drawings show scores from {USUAL}, or from {SHARE_OF_BEST:.0%} of a picture's best if that "
    "is lower"
)


def shown_from(threshold: float | None, best_score: float) -> float:
    """Scores lie far below the usual after a short training, so no one number serves all models."""
    return min(USUAL, SHARE_OF_BEST * best_score) if threshold is None else threshold
