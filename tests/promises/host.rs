//! A program written against the first release, for K-163 with the prefix `ec`. Never edit it.

mod ec;

use ec::{Affine, Error, Point};

fn code(error: Error) -> u8 {
    match error {
        Error::NotCanonical => 1,
        Error::NotOnCurve => 2,
        Error::NotInSubgroup => 3,
        Error::NoSolution => 4,
    }
}

fn main() {
    let mut three = [0; ec::SCALAR_BYTES];
    three[ec::SCALAR_BYTES - 1] = 3;
    let bytes = ec::mul_bytes(&three, &ec::encode(&ec::GENERATOR)).unwrap();
    // The first bytes of the x of 3*G.
    assert_eq!(bytes[..6], [0x04, 0x02, 0xac, 0xfc, 0xfc, 0xc9]);

    let Affine { x, y, infinity } = ec::decode(&bytes).unwrap();
    assert_eq!(ec::fe_equal(&((x + y) * x - x * x), &(x * y)), 1);
    let g: Point = ec::point_from_affine(&ec::GENERATOR);
    let nothing = -(ec::point_double(&g) + g) + Affine { x, y, infinity };
    assert_eq!(ec::point_is_neutral(&nothing), 1);

    // (0, 1) has order 2.
    let mut point = [0; ec::POINT_BYTES];
    point[0] = 4;
    assert_eq!(ec::decode(&point).map_err(code).err(), Some(2));
    point[ec::POINT_BYTES - 1] = 1;
    assert_eq!(ec::mul_bytes(&three, &point), Err(Error::NotInSubgroup));
    assert!(Error::NotOnCurve.to_string().contains("not on the curve"));
}
