use core::hint::black_box;

static mut SCALAR: [u8; subject::SCALAR_BYTES] = [0; subject::SCALAR_BYTES];
static mut POINT: Option<subject::Affine> = None;
static mut PRODUCT: [u8; subject::POINT_BYTES] = [0; subject::POINT_BYTES];

#[no_mangle]
unsafe extern "C" fn prepare(first: *const u8, second: *const u8) {
    (SCALAR, POINT) = (*first.cast(), subject::decode(&*second.cast()).ok());
}

#[no_mangle]
unsafe extern "C" fn run(count: usize) {
    for _ in 0..count {
        if let Some(point) = black_box(&POINT) {
            PRODUCT = black_box(subject::encode(&subject::mul(black_box(&SCALAR), point)));
        }
    }
}

#[no_mangle]
unsafe extern "C" fn result(out: *mut u8) {
    *out.cast() = PRODUCT;
}
