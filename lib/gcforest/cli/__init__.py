"""The `gcforest` command, and the reading and writing of users' tables."""
