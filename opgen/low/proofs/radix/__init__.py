"""A domain for changes of radix, which divide by constants and take small integers apart."""
