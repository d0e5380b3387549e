"""The examples exchange keys and signatures with OpenSSL, both ways."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path
from random import Random

from asn1crypto import algos, core, keys

from opgen.library.curves import load_curve

ROOT = Path(__file__).parents[2]
MESSAGE = "attack at dawn"
OIDS = {"p256": "1.2.840.10045.3.1.7", "k233": "1.3.132.0.26"}
OIDS |= {"x25519": "1.3.101.110", "x448": "1.3.101.111", "ed25519": "1.3.101.112"}


def sequence(*parts):
    return core.Sequence(contents=b"".join(parts)).dump()


class OpenSSL:
    def __init__(self, name, folder):
        self.name, self.folder = name, folder
        self.oid = core.ObjectIdentifier(OIDS[name]).dump()
        self.is_ec = name in ("p256", "k233")
        kind = core.ObjectIdentifier("1.2.840.10045.2.1").dump() if self.is_ec else b""
        self.algorithm = sequence(kind, self.oid)

    def run(self, *arguments, **files):
        for name, data in files.items():
            (self.folder / name).write_bytes(data)
        done = subprocess.run(["openssl", *arguments], cwd=self.folder, capture_output=True)
        return None if done.returncode else done.stdout

    def private(self, key):
        inner = core.OctetString(key).dump()
        inner = sequence(core.Integer(1).dump(), inner) if self.is_ec else inner
        return sequence(core.Integer(0).dump(), self.algorithm, core.OctetString(inner).dump())

    def peer(self, point):
        return sequence(self.algorithm, core.OctetBitString(point).dump())

    def public(self, key):
        der = self.run("pkey", "-in", "key", "-pubout", "-outform", "DER", key=self.private(key))
        return keys.PublicKeyInfo.load(der)["public_key"].contents[1:]

    def shared(self, key, point):
        options = ["-pkeyopt", "ecdh_cofactor_mode:1"] if self.is_ec else []
        command = ["pkeyutl", "-derive", "-inkey", "key", "-peerkey", "peer", *options]
        return self.run(*command, key=self.private(key), peer=self.peer(point))

    def signing(self, *arguments, **files):
        options = ["-rawin", "-in", "message", *(["-digest", "sha256"] if self.is_ec else [])]
        return self.run("pkeyutl", *arguments, *options, message=MESSAGE.encode(), **files)

    def sign(self, key):
        der = self.signing("-sign", "-inkey", "key", key=self.private(key))
        if not self.is_ec:
            return der
        return b"".join(x.to_bytes(len(key)) for x in algos.DSASignature.load(der).native.values())

    def accepts(self, point, signature):
        signature = algos.DSASignature.from_p1363(signature).dump() if self.is_ec else signature
        command = ["-verify", "-pubin", "-inkey", "peer", "-sigfile", "signature"]
        return self.signing(*command, peer=self.peer(point), signature=signature) is not None


def test_the_examples_agree_with_openssl(tmp_path, require):
    require("make", "openssl", header="openssl/evp.h")
    settings = [f"BUILD={tmp_path}", f"OPGEN={sys.executable} -m opgen", "CFLAGS=-Wall -Werror"]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    subprocess.run(["make", "-s", "-C", ROOT / "examples", *settings], env=environment, check=True)
    for name, length in {"p256": 32, "k233": 29, "x25519": 32, "x448": 56, "ed25519": 32}.items():

        def ours(*arguments, program=tmp_path / name):
            words = [x.hex() if isinstance(x, bytes) else x for x in arguments]
            done = subprocess.run([program, *words], capture_output=True, text=True)
            assert done.returncode in (0, 1), done.stderr
            return None if done.returncode else bytes.fromhex(done.stdout)

        rng, theirs = Random(name), OpenSSL(name, tmp_path)
        alice, bob = (b"\x7f" + rng.randbytes(length - 1) for _ in range(2))
        assert ours("public", alice) == theirs.public(alice)
        if name != "ed25519":
            check_exchange(ours, theirs, alice, bob)
        if name in ("x25519", "x448"):
            check_any_u(ours, theirs, alice, rng)
        else:
            check_signatures(ours, theirs, alice)
        if name == "ed25519":
            check_keys_of_mixed_order(ours, theirs, rng)


def check_exchange(ours, theirs, alice, bob):
    secret = ours("shared", alice, theirs.public(bob))
    assert secret and secret == theirs.shared(bob, ours("public", alice))
    assert ours("shared", alice, bytes(len(theirs.public(bob)))) is None


def check_any_u(ours, theirs, key, rng):
    """Random ones, of which half are on the twist; those of small order; and those above p."""
    curve = load_curve({"x25519": "curve25519", "x448": "curve448"}[theirs.name])
    p, points = curve.field.p, (curve.group.random_point(rng) for _ in range(12))
    small = {int(x[0]) for point in points if (x := curve.group.multiply(curve.order, point))}
    small |= {0, 1, p - 1, p, p + 1}
    others = [p + 2, 256 ** len(key) - 1, *(rng.getrandbits(8 * len(key)) for _ in range(6))]
    for u in (*small, *others):
        peer = u.to_bytes(len(key), "little")
        secret = ours("shared", key, peer)
        assert secret == theirs.shared(key, peer)
        assert (secret is None) == (u in small)


def check_signatures(ours, theirs, key):
    public, signature = theirs.public(key), theirs.sign(key)
    assert theirs.accepts(public, ours("sign", key, MESSAGE))
    assert ours("verify", public, MESSAGE, signature) == b""
    assert ours("verify", public, MESSAGE + "!", signature) is None
    assert ours("verify", public, MESSAGE, bytes(len(signature))) is None


def check_keys_of_mixed_order(ours, theirs, rng):
    """A signature under s*G + T, for T of small order, is good just if k*T is neutral."""
    curve = load_curve("edwards25519")
    group, n, verdicts = curve.group, curve.order, set()

    def encoded(point):
        return (int(point[1]) | (int(point[0]) & 1) << 255).to_bytes(32, "little")

    for _ in range(10):
        s, r = rng.randrange(n), rng.randrange(n)
        torsion = group.multiply(n, group.random_point(rng))
        A = encoded(group.add(group.multiply(s, curve.generator), torsion))
        R = encoded(group.multiply(r, curve.generator))
        k = int.from_bytes(hashlib.sha512(R + A + MESSAGE.encode()).digest(), "little")
        signature = R + ((r + k * s) % n).to_bytes(32, "little")
        verdicts.add(is_good := theirs.accepts(A, signature))
        assert (ours("verify", A, MESSAGE, signature) is not None) == is_good
    assert verdicts == {True, False}
