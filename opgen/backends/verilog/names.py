"""Keeps a user's text from being read as Verilog."""

import re

from opgen.backends.layout import WIDTH, prose
from opgen.errors import InputError

# Those of SystemVerilog too, as which many tools read any file; and the top module's ports.
_RESERVED = re.compile(
    r"""accept_on|alias|always(_comb|_ff|_latch)?|and|assert|assign|assume|automatic|before|begin
    |bind|bins|binsof|bit|bool|break|buf|bufif[01]|byte|case[xz]?|cell|chandle|checker|class
    |clocking|cmos|config|const|constraint|context|continue|cover(group|point)?|cross|deassign
    |default|defparam|design|disable|dist|do|edge|else|enum|event|eventually|expect|export|extends
    |end(case|checker|class|clocking|config|function|generate|group|interface|module|package)?
    |end(primitive|program|property|sequence|specify|table|task)|extern|final|first_match|for|force
    |foreach|forever|fork|forkjoin|function|generate|genvar|global|highz[01]|if|iff|ifnone
    |ignore_bins|illegal_bins|implements|implies|import|incdir|include|initial|inout|input|inside
    |instance|int|integer|interconnect|interface|intersect|join(_any|_none)?|large|let|liblist
    |library|local|localparam|logic|longint|macromodule|mailbox|matches|medium|modport|module|nand
    |negedge|nettype|new|nexttime|nmos|nor|noshowcancelled|not|notif[01]|null|or|output|package
    |packed|parameter|pmos|posedge|primitive|priority|process|program|property|protected|pull[01]
    |pulldown|pullup|pulsestyle_on(detect|event)|pure|rand(c|case|sequence)?|rcmos|real|realtime
    |ref|reg|reject_on|release|repeat|restrict|return|r[np]mos|rtran|rtranif[01]|scalared|semaphore
    |s_(always|eventually|nexttime|until|until_with)|sequence|shortint|shortreal|showcancelled
    |signed|small|soft|solve|specify|specparam|static|std|string|strong[01]?|struct|super|supply[01]
    |sync_(accept|reject)_on|table|tagged|task|this|throughout|time(precision|unit)?|tran|tranif[01]
    |tri(0|1|and|or|reg)?|type|typedef|union|unique0?|unsigned|until(_with)?|untyped|use|uwire|var
    |vectored|virtual|void|wait(_order)?|wand|weak[01]?|while|wildcard|wire|with|within|wone|wor
    |wreal|xnor|xor|clk|reset|start|operation|scalar|busy|done|write|address|data_in|data_out""",
    re.VERBOSE,
)
_DIRECTIVE = re.compile(
    r"\s*(verilator|synopsys|synthesis|pragma|cadence|ambit|altera|exemplar|xilinx)", re.IGNORECASE
)


def require_module_name(prefix: str) -> None:
    if _RESERVED.fullmatch(prefix):
        raise InputError(f"`{prefix}` cannot name a Verilog module", "choose another `--prefix`")


def comment(text: str) -> str:
    """A line that a tool would take for a directive is marked as a quotation."""
    lines = prose(text.strip(), WIDTH - 5)
    return "\n".join(f"// {'> ' * bool(_DIRECTIVE.match(x))}{x}".rstrip() for x in lines)
