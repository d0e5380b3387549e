//! The peers in Rust, each with the three functions of ../adapters/contestant.h after its name.
#![allow(static_mut_refs, clippy::missing_safety_doc)]

use curve25519_dalek as dalek;
use std::hint::black_box;

/// `$read` makes the second operand from its bytes, and is not timed.
macro_rules! contestant {
    ($name:ident, $read:expr, $operand:ty, $work:expr) => {
        mod $name {
            use super::*;

            static mut OPERANDS: Option<([u8; 32], $operand)> = None;
            static mut RESULT: [u8; 65] = [0; 65];

            #[export_name = concat!(stringify!($name), "_prepare")]
            unsafe extern "C" fn prepare(scalar: &[u8; 32], second: *const u8) {
                OPERANDS = Some((*scalar, $read(*second.cast())));
            }

            #[export_name = concat!(stringify!($name), "_run")]
            unsafe extern "C" fn run(count: usize) {
                for _ in 0..count {
                    let (scalar, operand) = black_box(OPERANDS.unwrap());
                    let bytes = black_box($work(scalar, operand));
                    RESULT[..bytes.len()].copy_from_slice(&bytes);
                }
            }

            #[export_name = concat!(stringify!($name), "_result")]
            unsafe extern "C" fn result(out: &mut [u8; 65]) {
                *out = RESULT;
            }
        }
    };
}

macro_rules! weierstrass {
    ($curve:ident, $mul:ident, $base:ident) => {
        contestant!($mul, |bytes| bytes, [u8; 65], |k: [u8; 32], point: [u8; 65]| {
            use crrl::$curve::{Point, Scalar};
            (Point::decode(&point).unwrap() * Scalar::decode_reduce(&k)).encode_uncompressed()
        });
        contestant!($base, |()| (), (), |k: [u8; 32], ()| {
            use crrl::$curve::{Point, Scalar};
            Point::mulgen(&Scalar::decode_reduce(&k)).encode_uncompressed()
        });
    };
}

weierstrass!(p256, crrl_p256_mul, crrl_p256_base);
weierstrass!(secp256k1, crrl_secp256k1_mul, crrl_secp256k1_base);

contestant!(
    crrl_edwards25519_decoded,
    |bytes: [u8; 32]| crrl::ed25519::Point::decode(&bytes).unwrap(),
    crrl::ed25519::Point,
    |k: [u8; 32], point: crrl::ed25519::Point| {
        (point * crrl::ed25519::Scalar::decode_reduce(&k)).encode()
    }
);

contestant!(
    dalek_edwards25519_decoded,
    |bytes| dalek::edwards::CompressedEdwardsY(bytes).decompress().unwrap(),
    dalek::EdwardsPoint,
    |k, point: dalek::EdwardsPoint| (point * dalek::Scalar::from_bytes_mod_order(k)).compress().0
);

contestant!(crrl_curve25519_xdh, |bytes| bytes, [u8; 32], |k, u| crrl::x25519::x25519(&u, &k));
