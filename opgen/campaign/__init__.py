"""Many searches, run in rounds on many workers, with their results kept in one file."""
