"""What the scikit-learn estimators need for tables: columns as numbers, targets, and default members."""
