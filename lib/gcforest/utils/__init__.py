"""Small helpers, most of them under the names that gcForest scripts import."""
