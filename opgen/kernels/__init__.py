"""The field kernels: one package for each family, behind the contract in `runtime`."""
