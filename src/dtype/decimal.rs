//! Floats to and from text. A browser can do the hard parts, and Rust's code would add 20 KB
//! to the gzipped module. Formatting a bare float anywhere in the crate brings Rust's back.

use std::fmt::{Debug, Display, LowerExp};

pub(crate) fn parse_float(text: &str) -> Option<f64> {
    #[cfg(target_family = "wasm")]
    return Some(js_sys::parse_float(text)).filter(|value| !value.is_nan());
    #[cfg(not(target_family = "wasm"))]
    text.parse().ok()
}

/// Formats as `value` does, given a sign or a precision. It takes no width. Of two shortest forms
/// that are equally near, a browser picks the even one, as NumPy does.
pub(crate) fn decimal(value: f64) -> impl Copy + Debug + Display + LowerExp {
    #[cfg(target_family = "wasm")]
    return browser::Decimal(value);
    #[cfg(not(target_family = "wasm"))]
    value
}

#[cfg(target_family = "wasm")]
mod browser {
    use std::fmt::{self, Write};

    use js_sys::Number;

    #[derive(Clone, Copy)]
    pub struct Decimal(pub f64);

    impl fmt::Display for Decimal {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            self.write(f, false, 0)
        }
    }

    impl fmt::LowerExp for Decimal {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            self.write(f, true, 0)
        }
    }

    impl fmt::Debug for Decimal {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            let moderate = self.0 == 0.0 || (1e-4..1e16).contains(&self.0.abs());
            let fixed = moderate || f.precision().is_some();
            self.write(f, !fixed, fixed.into())
        }
    }

    impl Decimal {
        fn write(self, f: &mut fmt::Formatter<'_>, scientific: bool, fewest: i32) -> fmt::Result {
            let size = self.0.abs();
            if size.is_nan() {
                return f.write_str("NaN");
            }
            let plus = if f.sign_plus() { "+" } else { "" };
            f.write_str(if self.0.is_sign_negative() { "-" } else { plus })?;
            if size.is_infinite() {
                return f.write_str("inf");
            }
            let precision = f.precision().map(|places| places as i32);
            let mut digits = if precision.is_some() { exact(size) } else { shortest(size) };
            let units = |digits: &Digits| if scientific { digits.highest() } else { 0 };
            if let Some(places) = precision {
                digits.round(units(&digits) - places);
            }
            let units = units(&digits);
            let places = precision.unwrap_or((units - digits.lowest).max(fewest));
            for power in (units - places..=digits.highest().max(units)).rev() {
                if power == units - 1 {
                    f.write_char('.')?;
                }
                f.write_char(char::from(b'0' + digits.at(power)))?;
            }
            if scientific { write!(f, "e{units}") } else { Ok(()) }
        }
    }

    /// Decimal digits, from the one that counts `10^lowest` upwards.
    struct Digits {
        values: Vec<u8>,
        lowest: i32,
    }

    impl Digits {
        /// `factor` is below 2^60.
        fn multiply(&mut self, factor: u64) {
            let mut carry = 0;
            for digit in &mut self.values {
                carry += u64::from(*digit) * factor;
                (*digit, carry) = ((carry % 10) as u8, carry / 10);
            }
            while carry > 0 {
                self.values.push((carry % 10) as u8);
                carry /= 10;
            }
        }

        fn at(&self, power: i32) -> u8 {
            self.values.get((power - self.lowest) as usize).copied().unwrap_or(0)
        }

        fn highest(&self) -> i32 {
            self.values.iter().rposition(|&digit| digit != 0).map_or(0, |n| self.lowest + n as i32)
        }

        /// Rounds the digits from `10^power` upwards, with ties to even.
        fn round(&mut self, power: i32) {
            let beyond_half = (self.lowest..power - 1).any(|lower| self.at(lower) != 0);
            if self.at(power - 1) + u8::from(beyond_half || self.at(power) % 2 == 1) > 5 {
                self.values.push(0);
                for digit in &mut self.values[(power - self.lowest) as usize..] {
                    *digit = (*digit + 1) % 10;
                    if *digit != 0 {
                        break;
                    }
                }
            }
        }
    }

    /// The fewest digits that read back as `size`.
    fn shortest(size: f64) -> Digits {
        let text = String::from(Number::from(size).to_string_with_radix(10).expect("a radix"));
        let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        let whole = digits.trim_end_matches('0');
        let point = digits.find('.').map_or(digits.len(), |at| at + 1);
        let exponent: i32 = exponent.parse().expect("an exponent is an integer");
        let values = whole.bytes().rev().filter(u8::is_ascii_digit).map(|digit| digit - b'0');
        Digits { values: values.collect(), lowest: exponent + point as i32 - whole.len() as i32 }
    }

    /// Every digit, since `toFixed` rounds ties up and stops at 1e21.
    fn exact(size: f64) -> Digits {
        let (biased, fraction) = ((size.to_bits() >> 52) as i32, size.to_bits() % (1 << 52));
        let (whole, twos) = (fraction | (u64::from(biased > 0) << 52), biased.max(1) - 1075);
        // Zeros at the end would only make work.
        let spare = whole.trailing_zeros().min(52);
        let (whole, twos) = (whole >> spare, twos + spare as i32);
        // 2^-n is 5^n / 10^n.
        let base: u64 = if twos < 0 { 5 } else { 2 };
        let mut digits = Digits { values: vec![1], lowest: twos.min(0) };
        for left in (1..=twos.unsigned_abs()).rev().step_by(25) {
            digits.multiply(base.pow(left.min(25)));
        }
        digits.multiply(whole);
        digits
    }
}
