"""The manual's tables, from the runs in results/."""
