//! The tasks that every library is given, and their inputs.

use std::fmt;
use std::str::FromStr;

use super::serve::{numbers, words};

pub const SMALL_STEPS: usize = 1000;
/// One alone is too brief to time.
pub const TINY_REPEATS: usize = 100;
pub const JACOBI_STEPS: usize = 20;
pub const RATE: f32 = 0.05;
pub const VOLATILITY: f32 = 0.3;
/// Added to the square of each distance between bodies.
pub const SOFTENING: f32 = 0.01;
pub const CLUSTERS: usize = 16;
pub const EPSILON: f32 = 1e-5;
/// The features of attention's queries, keys and values, and one over their root.
pub const HEAD: usize = 64;
pub const HEAD_SCALE: f32 = 1.0 / HEAD.isqrt() as f32;
/// The widths of the network's input, its hidden layer and its output.
pub const LAYERS: [usize; 3] = [64, 128, 16];
pub const TRAINING_STEPS: usize = 10;
pub const LEARNING_RATE: f32 = 0.5;
pub const MOMENTUM: f32 = 0.9;
/// The classifier's features, hidden units and classes.
pub const CLASSIFIER: [usize; 3] = [784, 256, 10];
/// Only so many examples are scored after the training, so that it takes nearly all the time.
pub const SCORED: usize = 8;
pub const LOGGED_STEPS: usize = 50;
pub const HEAT_STEPS: usize = 10;

macro_rules! works {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Work {
            $($(#[$doc])* $name,)*
        }

        const WORKS: &[Work] = &[$(Work::$name),*];
    };
}

works! {
    /// `a*b + c`
    MultiplyAdd,
    /// `sin(a)*exp(-a*a) + sqrt(a)*log(a + 1)`
    MathChain,
    Sum,
    /// `sum(a*b)`
    Dot,
    RowSums,
    ColumnSums,
    /// Along the second of three axes.
    MiddleSums,
    Argmax,
    /// A copy, in row-major order.
    Transpose,
    /// A copy from NHWC to NCHW.
    ChannelsFirst,
    /// Of each row.
    Softmax,
    Matmul,
    CumulativeSum,
    Sort,
    /// `x = x*0.5 + t`, where `t` counts the steps.
    SmallSteps,
    /// `x*0.5 + t`, read back each time.
    Tiny,
    Upload,
    Readback,
    /// Each inner cell becomes the mean of its four neighbours, again and again.
    Jacobi,
    /// The prices of calls, from spots, strikes and years.
    BlackScholes,
    /// The pull of all the unit masses on each, from their coordinates in three rows.
    NBody,
    /// The mean of the points that are nearest to each centre.
    KMeans,
    /// Of each row, with a gain and a bias.
    LayerNorm,
    /// For each point, the index of the nearest of half as many others.
    Nearest,
    /// `softmax(q kᵀ / √d) v`
    Attention,
    /// The first weights of `tanh(x w₁) w₂`, after descending its squared error with momentum.
    Training,
    /// The first logits of `relu(x w₁ + b₁) w₂ + b₂`, after descending its mean cross-entropy with
    /// one-hot labels by automatic differentiation.
    Classifier,
    /// The sum of `x` after each step of `x = x*0.99 + 0.01`.
    LoggedSum,
    /// Row by row, each inner cell gains the least of the three above it, as in seam carving.
    Seams,
    /// Each cell becomes the mean of its neighbours, with zeros beyond the grid. The top is then
    /// set to 1, the bottom to 0, and each side to the column beside it.
    Heat,
    /// Each symmetric matrix of a stack, multiplied together again from its eigenvalues and vectors.
    Eigh,
    /// A square matrix, multiplied together again from its singular values and vectors.
    Svd,
    /// The published models, whose inputs are in files.
    Gpt2,
    ResNet,
}

#[derive(Clone)]
pub struct Task {
    pub work: Work,
    /// Of the first input.
    pub shape: Vec<usize>,
    /// Each input is a view that starts this many elements into its storage.
    pub offset: usize,
}

pub struct Input {
    pub shape: Vec<usize>,
    pub offset: usize,
    pub storage: Vec<f32>,
}

impl Input {
    pub fn values(&self) -> &[f32] {
        &self.storage[self.offset..]
    }

    /// The shape to upload the storage in.
    pub fn stored_shape(&self) -> Vec<usize> {
        if self.offset == 0 { self.shape.clone() } else { vec![self.storage.len()] }
    }
}

impl Task {
    pub fn inputs(&self) -> Vec<Input> {
        use Work::*;
        let first = self.shape.clone();
        let shapes = match self.work {
            MultiplyAdd | BlackScholes | Attention => vec![first; 3],
            Dot | Matmul | Tiny => vec![first; 2],
            KMeans => vec![first, vec![CLUSTERS, self.shape[1]]],
            LayerNorm => vec![first, vec![self.shape[1]], vec![self.shape[1]]],
            Nearest => vec![first, vec![self.shape[0] / 2, self.shape[1]]],
            Training => {
                let targets = vec![self.shape[0], LAYERS[2]];
                vec![first, targets, LAYERS[..2].to_vec(), LAYERS[1..].to_vec()]
            }
            Classifier => {
                let [features, width, classes] = CLASSIFIER;
                let (labels, w1) = (vec![self.shape[0], classes], vec![features, width]);
                vec![first, labels, w1, vec![width], vec![width, classes], vec![classes]]
            }
            _ => vec![first],
        };
        let input = |(shape, seed): (Vec<usize>, u64)| {
            let len: usize = shape.iter().product();
            let mut storage = noise(seed, self.offset + len);
            match self.work {
                // Libraries break ties differently, so one element is the greatest.
                Argmax => storage[len / 3 * 2] = 1.0,
                BlackScholes => storage.iter_mut().for_each(|x| *x += 0.5),
                Attention => storage.iter_mut().for_each(|x| *x = 4.0 * (*x - 0.5)),
                // The weights start small.
                Training if seed >= 2 => storage.iter_mut().for_each(|x| *x = (*x - 0.5) / 4.0),
                Classifier if seed >= 2 => storage.iter_mut().for_each(|x| *x = (*x - 0.5) / 8.0),
                Classifier if seed == 1 => storage = one_hot(&storage, shape[1]),
                Training | Classifier | Svd => storage.iter_mut().for_each(|x| *x -= 0.5),
                Eigh => storage = symmetric(&storage, shape[shape.len() - 1]),
                _ => {}
            }
            Input { shape, offset: self.offset, storage }
        };
        shapes.into_iter().zip(0..).map(input).collect()
    }
}

/// Each `n × n` matrix plus its transpose, less the mean of that sum.
fn symmetric(values: &[f32], n: usize) -> Vec<f32> {
    let mirrored = |i: usize| i - i % (n * n) + i % n * n + i / n % n;
    (0..values.len()).map(|i| values[i] + values[mirrored(i)] - 1.0).collect()
}

/// Rows of zeros with a one, whose place the first value of each row chooses.
fn one_hot(values: &[f32], width: usize) -> Vec<f32> {
    let place = |i: usize| (values[i - i % width] * width as f32) as usize;
    (0..values.len()).map(|i| f32::from(i % width == place(i))).collect()
}

/// Uniform in [0, 1), from SplitMix64.
pub fn noise(seed: u64, len: usize) -> Vec<f32> {
    let draw = |i: usize| {
        let z = ((seed << 32) + i as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (z >> 40) as f32 / (1 << 24) as f32
    };
    (0..len).map(draw).collect()
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {} {}", self.work, self.offset, words(&self.shape))
    }
}

impl FromStr for Task {
    type Err = Box<dyn std::error::Error>;

    fn from_str(text: &str) -> super::Result<Task> {
        let refusal = || format!("{text:?} is not a task");
        let (name, sizes) = text.split_once(' ').ok_or_else(refusal)?;
        let work = *WORKS.iter().find(|work| format!("{work:?}") == name).ok_or_else(refusal)?;
        let sizes = numbers(sizes)?;
        let (&offset, shape) = sizes.split_first().ok_or_else(refusal)?;
        Ok(Task { work, shape: shape.to_vec(), offset })
    }
}
