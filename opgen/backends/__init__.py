"""Prints the low-level form as C and as Rust. The printers know syntax and nothing else."""

from opgen.backends.c import print_c
from opgen.backends.layout import Printed
from opgen.backends.rust import print_rust
from opgen.backends.wiping import with_wiping

__all__ = ["Printed", "print_c", "print_rust", "with_wiping"]
