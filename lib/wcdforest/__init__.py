"""WCDForest's old import paths. The work is done in `gcforest`."""
