"""`--lang verilog`: from the formulas and `.low` algorithms of the software to an accelerator."""
