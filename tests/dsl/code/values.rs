// Operators on values and references, shadowing, and a structure as the result.
const P: u64 = 1000003;

#[derive(Clone, Copy)]
pub struct Fe(u64);
pub struct Point { x: Fe, y: Fe, z: Fe }

macro_rules! operator {
    ($name:ident, $method:ident, $f:expr) => {
        impl std::ops::$name for Fe {
            type Output = Fe;
            fn $method(self, b: Fe) -> Fe { Fe($f(self.0, b.0) % P) }
        }
        impl std::ops::$name<&Fe> for &Fe {
            type Output = Fe;
            fn $method(self, b: &Fe) -> Fe { Fe($f(self.0, b.0) % P) }
        }
    };
}
operator!(Add, add, |a, b| a + b);
operator!(Sub, sub, |a, b| a + P - b);
operator!(Mul, mul, |a, b| a * b);

impl std::ops::Neg for Fe {
    type Output = Fe;
    fn neg(self) -> Fe { Fe((P - self.0) % P) }
}
impl std::ops::SubAssign for Fe {
    fn sub_assign(&mut self, b: Fe) { *self = *self - b }
}
impl Fe {
    fn square(&self) -> Fe { self * self }
    fn double(&self) -> Fe { self + self }
}

fn thrice(a: Fe) -> Fe { a.double() + a }

impl Point {
    pub fn subject(&self) -> Point {
        let Point { x, y, .. } = self;
        let (yy, m) = (y.square(), thrice(x.square()));
        let s = &(x * y) * y;
        let s = s.double().double();
        let mut x = m.square();
        let mut t = yy.square();
        for _ in 0..=1 {
            x -= s;
            t = t.double();
        }
        Point { x, y: m * (s - x) - t.double(), z: (y * &self.z).double() }
    }
}
