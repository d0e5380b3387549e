"""Code, stack and instructions of `--profile small` on microcontrollers, under QEMU."""
