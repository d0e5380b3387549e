use core::hint::black_box;

static mut SCALAR: [u8; subject::SCALAR_BYTES] = [0; subject::SCALAR_BYTES];
static mut PRODUCT: [u8; subject::POINT_BYTES] = [0; subject::POINT_BYTES];

#[no_mangle]
unsafe extern "C" fn prepare(first: *const u8, _: *const u8) {
    SCALAR = *first.cast();
}

#[no_mangle]
unsafe extern "C" fn run(count: usize) {
    for _ in 0..count {
        if let Ok(product) = subject::mul_base_bytes(black_box(&SCALAR)) {
            PRODUCT = black_box(product);
        }
    }
}

#[no_mangle]
unsafe extern "C" fn result(out: *mut u8) {
    *out.cast() = PRODUCT;
}
