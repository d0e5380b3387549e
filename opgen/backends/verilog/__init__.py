"""Prints microcode, with the machine that runs it, as Verilog-2005."""

from opgen.backends.verilog.names import require_module_name
from opgen.backends.verilog.printer import Ports, ports_of, print_testbench, print_verilog

__all__ = ["Ports", "ports_of", "print_testbench", "print_verilog", "require_module_name"]
