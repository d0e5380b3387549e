"""From proved formulas and concrete curves to C and Rust."""
