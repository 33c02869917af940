"""WCDForest's old import paths for its helpers."""
