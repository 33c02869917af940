"""The cascade: its plan, its one loop, and the original's CascadeClassifier."""
