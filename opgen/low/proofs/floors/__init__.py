"""Follows one long integer, such as a scalar, through its words and its digits."""
