//! A sum of integers and floats with no rounding error, so that a term can be taken out again.

/// Limbs below the binary point. The least `f64` is 2^-1074.
const FRACTION_LIMBS: usize = 17;
/// Above the point there is room for 2^64 terms below 2^1024, and a sign.
const LIMBS: usize = FRACTION_LIMBS + 18;
const FRACTION_BITS: i32 = 64 * FRACTION_LIMBS as i32;

/// One number, in a form that holds every primitive exactly.
#[derive(Clone, Copy, Debug)]
pub enum Term {
    /// A signed integer.
    Signed(i128),
    /// An unsigned integer.
    Unsigned(u128),
    /// A float.
    Float(f64),
}

/// The precision and range of a float type.
#[derive(Clone, Copy)]
struct Format {
    digits: i32,
    /// The exponent of the least subnormal.
    least: i32,
}

const F32: Format = Format { digits: 24, least: -149 };
const F64: Format = Format { digits: 53, least: -1074 };

/// A sum that is rounded only when it is read; every operation takes constant time.
#[derive(Clone)]
pub struct ExactSum {
    /// The finite terms, in two's complement fixed point, least significant limb first.
    limbs: [u64; LIMBS],
    terms: usize,
    nans: usize,
    /// How many terms are positive infinity, and how many negative.
    infinities: [usize; 2],
}

impl Default for ExactSum {
    fn default() -> Self {
        Self { limbs: [0; LIMBS], terms: 0, nans: 0, infinities: [0; 2] }
    }
}

impl ExactSum {
    /// Adds `term` `times` times, or takes it out again if that is negative.
    pub(crate) fn enter(&mut self, term: Term, times: isize) {
        let count = |counter: &mut usize| *counter = counter.wrapping_add_signed(times);
        count(&mut self.terms);
        let (negative, magnitude, exponent) = match term {
            Term::Signed(n) => (n < 0, n.unsigned_abs(), 0),
            Term::Unsigned(n) => (false, n, 0),
            Term::Float(x) if x.is_nan() => return count(&mut self.nans),
            Term::Float(x) if x.is_infinite() => return count(&mut self.infinities[usize::from(x < 0.0)]),
            Term::Float(x) => {
                let (biased, fraction) = ((x.to_bits() >> 52) as i32 & 0x7ff, x.to_bits() & ((1 << 52) - 1));
                let mantissa = fraction | u64::from(biased > 0) << 52;
                (x < 0.0, u128::from(mantissa), F64.least + (biased - 1).max(0))
            }
        };
        // A mantissa has room for the shift, and an integer starts on a limb boundary.
        let position = (exponent + FRACTION_BITS).unsigned_abs() as usize;
        let aligned = magnitude << (position % 64);
        for (limb, half) in (position / 64..).zip([aligned as u64, (aligned >> 64) as u64]) {
            self.carry(limb, u128::from(half) * times.unsigned_abs() as u128, negative != (times < 0));
        }
    }

    /// The sum of integer terms, or `None` if it does not fit.
    pub(crate) fn to_u128(&self) -> Option<u128> {
        self.integer(0)
    }

    /// The sum of integer terms, or `None` if it does not fit.
    pub(crate) fn to_i128(&self) -> Option<i128> {
        let negative = self.is_negative();
        let low = self.integer(if negative { u64::MAX } else { 0 })?.cast_signed();
        ((low < 0) == negative).then_some(low)
    }

    /// The `f64` nearest to the sum.
    pub(crate) fn to_f64(&self) -> f64 {
        self.quotient(1, F64)
    }

    /// The `f32` nearest to the sum.
    pub(crate) fn to_f32(&self) -> f32 {
        self.quotient(1, F32) as f32
    }

    /// The `f64` nearest to the mean, or `None` if there are no terms.
    pub(crate) fn average(&self) -> Option<f64> {
        (self.terms > 0).then(|| self.quotient(self.terms, F64))
    }

    fn carry(&mut self, first: usize, mut rest: u128, subtract: bool) {
        let step = if subtract { u64::overflowing_sub } else { u64::overflowing_add };
        for limb in &mut self.limbs[first..] {
            if rest == 0 {
                break;
            }
            let carry;
            (*limb, carry) = step(*limb, rest as u64);
            rest = (rest >> 64) + u128::from(carry);
        }
    }

    fn is_negative(&self) -> bool {
        self.limbs[LIMBS - 1].cast_signed() < 0
    }

    /// The low 128 bits of the integer part, if every limb above them is `fill`.
    fn integer(&self, fill: u64) -> Option<u128> {
        let (low, high) = self.limbs[FRACTION_LIMBS..].split_at(2);
        high.iter().all(|&limb| limb == fill).then(|| u128::from(low[0]) | u128::from(low[1]) << 64)
    }

    /// The sum over `divisor`, rounded once to `format`.
    fn quotient(&self, divisor: usize, format: Format) -> f64 {
        match (self.nans, self.infinities) {
            (0, [0, 0]) => {}
            (0, [_, 0]) => return f64::INFINITY,
            (0, [0, _]) => return f64::NEG_INFINITY,
            _ => return f64::NAN,
        }
        let mut magnitude = self.limbs;
        if self.is_negative() {
            let mut carry = true;
            for limb in &mut magnitude {
                (*limb, carry) = (!*limb).overflowing_add(u64::from(carry));
            }
        }
        let Some((bits, exponent, inexact)) = leading_bits(&magnitude) else { return 0.0 };
        let divisor = divisor as u128;
        let rounded = round(bits / divisor, exponent, inexact || bits % divisor != 0, format);
        if self.is_negative() { -rounded } else { rounded }
    }
}

/// The 128 bits from the highest one down, the exponent of the last, and whether any below is set.
fn leading_bits(limbs: &[u64; LIMBS]) -> Option<(u128, i32, bool)> {
    let top = limbs.iter().rposition(|&limb| limb != 0)?;
    let below = |n: usize| top.checked_sub(n).map_or(0, |index| u128::from(limbs[index]));
    let shift = limbs[top].leading_zeros();
    let third = below(2) << shift;
    let bits = (below(0) << 64 | below(1)) << shift | third >> 64;
    let inexact = third as u64 != 0 || limbs[..top.saturating_sub(2)].iter().any(|&limb| limb != 0);
    Some((bits, 64 * (top as i32 - 1) - shift.cast_signed() - FRACTION_BITS, inexact))
}

/// Rounds `bits` × 2^`exponent`, plus a little if `inexact`, to the nearest float; ties go to even.
///
/// `bits` has more digits than `format` does.
fn round(bits: u128, exponent: i32, inexact: bool, format: Format) -> f64 {
    let width = (u128::BITS - bits.leading_zeros()).cast_signed();
    let unit = (exponent + width - format.digits).max(format.least);
    // Keeps one bit too many, which says whether the remainder reaches a half.
    let dropped = (unit - exponent - 1).unsigned_abs();
    let halves = bits.checked_shr(dropped).unwrap_or(0);
    let past_half = inexact || bits.trailing_zeros() < dropped;
    let up = halves & 1 == 1 && (past_half || halves & 2 == 2);
    ((halves >> 1) as u64 + u64::from(up)) as f64 * power_of_two(unit)
}

fn power_of_two(exponent: i32) -> f64 {
    match exponent {
        1024.. => f64::INFINITY,
        -1022.. => f64::from_bits(u64::from((exponent + 1023).unsigned_abs()) << 52),
        _ => f64::from_bits(1 << (exponent - F64.least)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sum_of(terms: impl IntoIterator<Item = f64>) -> ExactSum {
        let mut sum = ExactSum::default();
        terms.into_iter().for_each(|x| sum.enter(Term::Float(x), 1));
        sum
    }

    fn same(a: f64, b: f64) -> bool {
        a == b || a.is_nan() && b.is_nan()
    }

    /// Two floats whose exponents are often close, subnormal or near overflow.
    fn pair(rng: &mut fastrand::Rng) -> (f64, f64) {
        let base = [0, 1990, rng.u64(..1990)][rng.usize(..3)];
        let mut float = || {
            let fraction = rng.u64(..1 << 52) & u64::MAX << rng.u32(..53);
            f64::from_bits(rng.u64(..2) << 63 | (base + rng.u64(..58)) << 52 | fraction)
        };
        (float(), float())
    }

    #[test]
    fn two_terms_round_as_the_hardware_does() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..50_000 {
            let (a, b) = pair(&mut rng);
            assert!(same(sum_of([a, b]).to_f64(), a + b), "{a:e} + {b:e}");
            let [a, b] =
                [(); 2].map(|()| f32::from_bits(rng.u32(..) & 0x8fff_ffff | (rng.u32(..2) * 0x7000_0000)));
            let sum = sum_of([a.into(), b.into()]).to_f32();
            assert!(same(sum.into(), (a + b).into()), "{a:e} + {b:e}");
        }
    }

    #[test]
    fn a_mean_rounds_as_one_division_does() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..20_000 {
            let (x, zeros) = (pair(&mut rng).0, rng.u8(..12));
            let mean = sum_of(vec![0.0; zeros.into()].into_iter().chain([x])).average().unwrap();
            assert!(same(mean, x / f64::from(zeros + 1)), "{x:e} with {zeros} zeros");
        }
    }

    #[test]
    fn a_far_smaller_term_breaks_a_tie() {
        let half = f64::EPSILON / 2.0;
        assert_eq!(sum_of([1.0, half]).to_f64(), 1.0);
        assert_eq!(sum_of([1.0, half, 5e-324]).to_f64(), 1.0 + f64::EPSILON);
        let half = f64::from(f32::EPSILON) / 2.0;
        assert_eq!(sum_of([1.0, half, 1e-40]).to_f32(), 1.0 + f32::EPSILON);
    }

    #[test]
    fn removed_terms_leave_no_trace() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut noise = Vec::from_iter((0..2000).map(|_| f64::from_bits(rng.u64(..))));
        noise.extend([f64::INFINITY, f64::NEG_INFINITY, f64::NAN, f64::MAX, f64::MAX]);
        let mut sum = sum_of(noise.iter().copied().chain([0.1]));
        rng.shuffle(&mut noise);
        noise.into_iter().for_each(|x| sum.enter(Term::Float(x), -1));
        assert_eq!((sum.to_f64(), sum.average()), (0.1, Some(0.1)));
    }

    #[test]
    fn a_repeated_term_rounds_as_a_product_does() {
        let mut rng = fastrand::Rng::with_seed(4);
        for _ in 0..20_000 {
            let (x, times) = (pair(&mut rng).0, rng.i32(1..));
            let mut sum = ExactSum::default();
            sum.enter(Term::Float(x), times as isize);
            assert!(same(sum.to_f64(), x * f64::from(times)), "{x:e} * {times}");
        }
    }

    #[test]
    fn a_mean_survives_a_sum_that_overflows() {
        let sum = sum_of([f64::MAX; 3]);
        assert_eq!((sum.to_f64(), sum.average()), (f64::INFINITY, Some(f64::MAX)));
    }

    #[test]
    fn integers_are_exact_to_the_edges_of_their_types() {
        let mut sum = ExactSum::default();
        sum.enter(Term::Unsigned(u128::MAX), 1);
        assert_eq!((sum.to_u128(), sum.to_i128()), (Some(u128::MAX), None));
        sum.enter(Term::Signed(1), 1);
        assert_eq!((sum.to_u128(), sum.to_i128()), (None, None));
        sum.enter(Term::Signed(i128::MIN), 1);
        sum.enter(Term::Signed(1), -1);
        assert_eq!(sum.to_i128(), Some(i128::MAX));
        sum.enter(Term::Unsigned(u128::MAX), -1);
        assert_eq!((sum.to_u128(), sum.to_i128()), (None, Some(i128::MIN)));
        sum.enter(Term::Signed(-1), 1);
        assert_eq!(sum.to_i128(), None);
    }
}
