"""The release, as recorded in generated files."""

VERSION = "0.2.0"
