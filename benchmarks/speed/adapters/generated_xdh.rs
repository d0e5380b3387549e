use core::hint::black_box;

static mut SCALAR: [u8; subject::FIELD_BYTES] = [0; subject::FIELD_BYTES];
static mut POINT: [u8; subject::FIELD_BYTES] = [0; subject::FIELD_BYTES];
static mut PRODUCT: [u8; subject::FIELD_BYTES] = [0; subject::FIELD_BYTES];

#[no_mangle]
unsafe extern "C" fn prepare(first: *const u8, second: *const u8) {
    (SCALAR, POINT) = (*first.cast(), *second.cast());
}

#[no_mangle]
unsafe extern "C" fn run(count: usize) {
    for _ in 0..count {
        if let Ok(product) = subject::xdh(black_box(&SCALAR), black_box(&POINT)) {
            PRODUCT = black_box(product);
        }
    }
}

#[no_mangle]
unsafe extern "C" fn result(out: *mut u8) {
    *out.cast() = PRODUCT;
}
