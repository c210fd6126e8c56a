//! What a row of the report is made of: wgarray, and the sides that it is held against.

use crate::check::Expected;
use crate::common::Result;
use crate::common::job::Job;

/// The labels that the report gives a meaning to.
pub mod label {
    pub const WGARRAY: &str = "wgarray";
    pub const ACCURATE: &str = "accurate math";
    pub const HAND: &str = "hand";
    pub const BANDWIDTH: &str = "of copy bandwidth";
    pub const PEAK: &str = "of peak FLOP/s";
    /// The sides that are shown as wgarray's share of their speed.
    pub const SHARES: [&str; 2] = [BANDWIDTH, PEAK];
    pub const ALIGNED: &str = "aligned";
    pub const EQUAL_MATMUL: &str = "matmul of as many operations";
    pub const OWN_MATMUL: &str = "wgarray's matmul";
    pub const WEIGHTS: &str = "a sum over the weights";
    pub const TENTH: &str = "a tenth of the size";
    pub const ARGMAX: &str = "argmax";
    pub const SORT: &str = "a sort";
    pub const EVEN_ROWS: &str = "even rows";
    pub const UNROLLED: &str = "unrolled by hand";
    pub const DERIVED: &str = "derived by hand";
    pub const RAW_FRAME: &str = "raw frame";
    pub const RAW_TRANSFER: &str = "raw wgpu";
    pub const BARE_DISPATCH: &str = "bare dispatch";
    pub const NUMPY: &str = "NumPy";
    pub const SCIPY: &str = "SciPy";
    pub const BURN: &str = "Burn";
    pub const NUMR: &str = "numr";
    pub const NDARRAY: &str = "ndarray";
    pub const PEERS: [&str; 3] = [BURN, NUMR, NDARRAY];
}

/// A row that is not set up until it is chosen.
pub struct Entry<'a> {
    pub name: String,
    pub build: Box<dyn FnOnce() -> Result<Row> + 'a>,
}

impl<'a> Entry<'a> {
    pub fn new(name: impl Into<String>, build: impl FnOnce() -> Result<Row> + 'a) -> Self {
        Entry { name: name.into(), build: Box::new(build) }
    }
}

/// A column that is worked out after the race, from wgarray's milliseconds.
pub type Figure = (&'static str, Box<dyn Fn(f64) -> f64>);

pub struct Row {
    pub shape: Vec<usize>,
    /// wgarray's comes first.
    pub sides: Vec<Side>,
    pub figures: Vec<Figure>,
}

impl Row {
    pub fn new(shape: &[usize], job: Job, expected: Expected) -> Row {
        let sides = vec![Side::new(label::WGARRAY, job, expected)];
        Row { shape: shape.to_vec(), sides, figures: Vec::new() }
    }

    pub fn against(mut self, sides: impl IntoIterator<Item = Side>) -> Row {
        self.sides.extend(sides);
        self
    }

    pub fn figure(mut self, heading: &'static str, of: impl Fn(f64) -> f64 + 'static) -> Row {
        self.figures.push((heading, Box::new(of)));
        self
    }

    /// Shows how many billions of `amount` wgarray gets through in a second.
    pub fn rate(self, heading: &'static str, amount: usize) -> Row {
        self.figure(heading, move |milliseconds| amount as f64 / milliseconds / 1e6)
    }
}

pub struct Side {
    pub label: &'static str,
    pub job: Job,
    pub expected: Expected,
    /// How many times as much work as wgarray it does. Ratios are for equal work.
    pub work: f64,
    pub pace: Pace,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    /// Warms up, and runs in every round.
    Steady,
    /// Warms up, and leaves the race once it has had its share of time.
    Rationed,
    /// Rationed, with no warming up.
    Cold,
}

impl Side {
    pub fn new(label: &'static str, job: Job, expected: Expected) -> Side {
        Side { label, job, expected, work: 1.0, pace: Pace::Steady }
    }

    /// For a side that does `theirs` of something while wgarray does `ours`.
    pub fn doing(self, theirs: usize, ours: usize) -> Side {
        Side { work: theirs as f64 / ours as f64, ..self }
    }
}
