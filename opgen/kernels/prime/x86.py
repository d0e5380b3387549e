"""The carry chains of words.low on x86-64, where a carry can stay in a flag."""

from opgen.low.targets import known_targets

_X86 = known_targets()["x86_64"]

ADX = _X86.path("adx", "bmi2", "adx")
CHAINS = {
    "add_chain": lambda n, *operands: _X86.sequence("add_chain", n)(*operands),
    "sub_chain": lambda n, *operands: _X86.sequence("sub_chain", n)(*operands),
    "mul_chain": lambda n, *operands: _X86.sequence("mul_chain", n)(*operands),
}
