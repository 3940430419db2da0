"""Video: detections that keep their identity from frame to frame, and the events they make."""
