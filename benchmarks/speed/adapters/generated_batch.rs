use core::hint::black_box;

const ITEMS: usize = 8;

static mut SCALARS: [[u8; subject::SCALAR_BYTES]; ITEMS] = [[0; subject::SCALAR_BYTES]; ITEMS];
static mut POINTS: [[u8; subject::POINT_BYTES]; ITEMS] = [[0; subject::POINT_BYTES]; ITEMS];
static mut PRODUCTS: [[u8; subject::POINT_BYTES]; ITEMS] = [[0; subject::POINT_BYTES]; ITEMS];

#[no_mangle]
unsafe extern "C" fn prepare(first: *const u8, second: *const u8) {
    (SCALARS, POINTS) = ([*first.cast(); ITEMS], [*second.cast(); ITEMS]);
}

#[no_mangle]
unsafe extern "C" fn run(count: usize) {
    for _ in 0..count {
        let (scalars, points) = black_box((SCALARS.as_flattened(), POINTS.as_flattened()));
        let _ = subject::mul_bytes_batch(PRODUCTS.as_flattened_mut(), scalars, points, ITEMS);
    }
}

#[no_mangle]
unsafe extern "C" fn result(out: *mut u8) {
    *out.cast() = PRODUCTS[ITEMS - 1];
}
