"""`--format sage`: a script that checks formulas with none of opgen's code."""
