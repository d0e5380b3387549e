"""The library curves for which the reference folder has no vectors."""

WITHOUT_VECTORS = ("curve25519", "edwards25519", "curve448", "edwards448")
WITHOUT_VECTORS += ("p224", "sm2", "bls12-381", "bn254")
