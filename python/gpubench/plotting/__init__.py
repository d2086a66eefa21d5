"""Drawing gpubench result files."""
