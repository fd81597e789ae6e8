"""Running methods over many seeds, and reporting what they did."""
