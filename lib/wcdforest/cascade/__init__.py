"""WCDForest's old import path for its cascade."""
