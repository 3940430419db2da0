"""Running a trained model: detecting, scoring, drawing and exporting."""
