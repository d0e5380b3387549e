"""A vendored crate has the traits, features and documentation that Rust's users expect."""

import re
import subprocess

import pytest

from opgen.api import Order, generate, vendor
from tests.generated import run
from tests.tiny_curves import tiny_curve, write_curve

HOST = """
use opgen_ec::ec::{self, Affine, Element, Point, Scalar};
use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};
use zeroize::Zeroize;

fn times(k: u8) -> Point {
    let mut scalar = [0; ec::SCALAR_BYTES];
    scalar[ec::SCALAR_BYTES - 1] = k;
    ec::mul(&scalar, &Affine::GENERATOR).into()
}

fn selects<T: ConditionallySelectable + ConstantTimeEq + Zeroize + Default + Eq>(a: T, mut b: T) {
    assert!(a != b && bool::from(a.ct_eq(&a) & !a.ct_eq(&b)));
    assert!(T::conditional_select(&a, &b, Choice::from(0)) == a);
    assert!(T::conditional_select(&a, &b, Choice::from(1)) == b);
    b.zeroize();
    assert!(b == T::default());
}

#[test]
fn points() {
    let g = Point::from(Affine::GENERATOR);
    let mut sum = &g + &g;
    sum += g;
    sum += &Affine::GENERATOR;
    sum -= &g;
    // The same point, at another scale.
    assert_eq!(sum, times(3));
    assert_ne!(sum, -&sum);
    assert_eq!(&sum - g + &g - &sum, Point::IDENTITY);
    assert_eq!(Affine::from(sum - times(3)), Affine::IDENTITY);
    assert_eq!(Affine::from(sum - times(2)), ec::GENERATOR);
    assert_ne!(Affine::from(-g), Affine::GENERATOR);
    assert_eq!((Point::default(), Affine::default()), (times(0), Affine::IDENTITY));
    selects(Point::IDENTITY, sum);
    selects(Affine::IDENTITY, Affine::GENERATOR);
}

#[test]
fn elements() {
    let y = Affine::GENERATOR.y;
    let mut e = &y * &y;
    e *= ec::fe_inverse(&y);
    e -= &y;
    assert_eq!(e, Element::ZERO);
    e += Element::ONE;
    assert_eq!(ec::fe_to_bytes(&e).last(), Some(&1));
    selects(Element::default(), y);
}

#[test]
fn scalars() {
    let mut k = &Scalar::ONE + Scalar::ONE;
    k *= k + &Scalar::ONE;
    k -= Scalar::ONE;
    assert_eq!(ec::scalar_to_bytes(&k).last(), Some(&5));
    assert_eq!(-&k + k, Scalar::ZERO);
    selects(Scalar::ONE, k);
}

#[test]
fn errors() {
    let error: Box<dyn std::error::Error> = ec::decode(&[9; ec::POINT_BYTES]).unwrap_err().into();
    assert!(error.to_string().contains("malformed"));
}
"""
LINTS = ["-D", "warnings", "-D", "clippy::undocumented_unsafe_blocks"]


@pytest.mark.parametrize(
    ("curve", "options"),
    [
        ("k163", {"wipe": True}),
        *(
            pytest.param(*case, marks=pytest.mark.full)
            for case in [
                ("p256", {}),
                ("edwards25519", {}),
                ("ss47", {"pairing": True}),
                ("oef7", {}),
                ("b163", {"cost": "I=0.1"}),
            ]
        ),
    ],
)
def test_a_crate_with_its_features(curve, options, require, tmp_path, monkeypatch):
    require("cargo", "rustfmt", "cargo-clippy")
    vendor(tmp_path, Order(curve, "rust", "ec", features=("scalars",), **options))
    run("rustfmt", "--check", "--edition=2021", "lib.rs", cwd=tmp_path)
    with monkeypatch.context() as patch:
        patch.setenv("RUSTFLAGS", "-C target-cpu=native")
        run("cargo", "clippy", "--all-features", "--", *LINTS, cwd=tmp_path)
    (tmp_path / "tests").mkdir()
    is_affine = "pub struct Point" not in (tmp_path / "ec.rs").read_text()
    host = HOST.replace("Point, Scalar}", "Affine as Point, Scalar}") if is_affine else HOST
    (tmp_path / "tests/host.rs").write_text(host)
    assert "4 passed" in run("cargo", "test", "--all-features", "--test", "host", cwd=tmp_path)
    run("cargo", "doc", "--no-deps", cwd=tmp_path)
    for page in ("index.html", "ec/index.html"):
        assert "Security status" in (tmp_path / "target/doc/opgen_ec" / page).read_text()


FIELD_HOST = """
use ff::PrimeField;

fn is_a_prime_field<F: PrimeField>() {
    let g = F::MULTIPLICATIVE_GENERATOR;
    assert!(F::TWO_INV.double() == F::ONE && F::ROOT_OF_UNITY * F::ROOT_OF_UNITY_INV == F::ONE);
    let squared = |x: F, count| (0..count).fold(x, |x, _| x.square());
    assert!(squared(F::ROOT_OF_UNITY, F::S - 1) == -F::ONE && squared(g, F::S) == F::DELTA);
    assert!(bool::from(g.sqrt().is_none() & F::ZERO.invert().is_none()));
    for x in (1..30).map(|n| F::from(n).pow([77])) {
        assert!(x.square().sqrt().unwrap().square() == x.square());
        assert!(x.invert().unwrap() * x == F::ONE && F::from_repr(x.to_repr()).unwrap() == x);
    }
    let mut large = F::ONE.to_repr();
    *large.as_mut().last_mut().unwrap() = 0xff;
    assert!(bool::from(F::from_repr(large).is_none()));
    assert_eq!(F::from(0x0102).to_repr().as_ref()[..3], [2, 1, 0]);
    assert!(bool::from(F::from(7).is_odd()) && F::from_u128(1 << 64) == F::from(u64::MAX) + F::ONE);
}
"""
GROUP_HOST = """
#[test]
fn group() {
    is_a_prime_field::<opgen_ec::ec::Scalar>();
    group::tests::curve_tests::<opgen_ec::ec::Point>();
    group::tests::random_wnaf_tests::<opgen_ec::ec::Point>();
    group::tests::random_uncompressed_encoding_tests::<opgen_ec::ec::Point>();
}
"""


def passes_in_cargo(folder, host):
    with (folder / "Cargo.toml").open("a") as file:
        file.write('[dev-dependencies]\ngroup = { version = "0.14", features = ["tests"] }\n')
        file.write("[profile.dev.package.opgen_ec]\nopt-level = 1\ndebug = false\n")
    (folder / "tests").mkdir()
    (folder / "tests/host.rs").write_text(FIELD_HOST + host)
    return "1 passed" in run("cargo", "test", "--all-features", "--test", "host", cwd=folder)


@pytest.mark.parametrize(
    "curve", ["secp256k1", *(pytest.param(x, marks=pytest.mark.full) for x in ("k163", "p224"))]
)
def test_the_group_crates_own_tests(curve, require, tmp_path, monkeypatch):
    require("cargo")
    monkeypatch.setenv("RUSTFLAGS", "-C target-cpu=native")
    vendor(tmp_path, Order(curve, "rust", "ec", features=("scalars",)))
    assert passes_in_cargo(tmp_path, GROUP_HOST)


@pytest.mark.full
def test_a_prime_field_alone(require, tmp_path):
    require("cargo")
    vendor(tmp_path, Order(field="2^255-19", lang="rust", prefix="ec"))
    host = "#[test]\nfn field() { is_a_prime_field::<opgen_ec::ec::Element>() }"
    assert passes_in_cargo(tmp_path, host)


def test_a_crate_of_bytes_alone_has_no_dependency(tmp_path):
    vendor(tmp_path / "ecc", Order("k163", "rust", only=("mul_bytes",)))
    manifest = (tmp_path / "ecc/Cargo.toml").read_text()
    assert 'rust-version = "1.82"' in manifest and "dependencies" not in manifest
    source = (tmp_path / "ecc/k163.rs").read_text()
    assert re.search(r"#\[must_use.*\npub fn mul_bytes\(", source) and "PartialEq for" not in source


def test_c_warns_of_an_ignored_failure_unless_told_not_to(require, tmp_path):
    require("gcc")
    order = Order(str(write_curve(tiny_curve(101), tmp_path)), prefix="ec", only=("decode",))
    (tmp_path / "ec.h").write_text(generate(order)["ec.h"])
    host = '#include "ec.h"\nvoid f(ec_affine *P, uint8_t *data) { ec_decode(P, data); }\n'
    (tmp_path / "host.c").write_text(host)
    command = ["gcc", "-Werror", "-c", "host.c"]
    assert b"unused-result" in subprocess.run(command, cwd=tmp_path, capture_output=True).stderr
    run(*command, "-Dec_MUST_USE=", cwd=tmp_path)
