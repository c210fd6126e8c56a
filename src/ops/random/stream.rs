//! The state of a generator, and what becomes of it in a function that is traced once and run many
//! times: by `prepare`, by a loop or by `vmap`.
//!
//! While such a function is traced, the state of each generator from outside it is a further
//! argument. Each run then gets the state that a plain call would have found.

use std::cell::RefCell;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::device::Device;
use crate::dtype::{Constant, DType};
use crate::error::Result;
use crate::graph::{Node, Tracer};
use crate::layout::Layout;
use crate::ops::{DynArray, PreparedValue as Value};
use crate::trace::Type;

/// The `u32` words in a state: two of the count of draws, and two of the seed, the low ones first.
const WORDS: usize = 4;

thread_local! {
    /// The innermost function that this thread is tracing for many runs.
    static FRAME: RefCell<Option<Frame>> = const { RefCell::new(None) };
}

/// A generator's state, which belongs to no device. Clones share it.
#[derive(Clone)]
pub struct Stream {
    /// The stream's place in the order of creation. A traced function captures the older streams.
    serial: u64,
    position: Arc<Mutex<Position>>,
}

/// A place in a generator's sequence.
#[derive(Clone)]
pub(super) struct Position {
    start: Start,
    /// The draws since the start.
    draws: u64,
}

#[derive(Clone)]
enum Start {
    Seed(u64),
    /// The words of a state that is an argument of a traced function.
    Traced(Arc<[Arc<Node>; WORDS]>),
}

/// A function while it is traced.
struct Frame {
    serial: u64,
    /// The captured streams, with the positions that stand for them in the function.
    streams: Vec<(Stream, Position)>,
    words: Tracer,
    add_word: fn(&mut Tracer) -> Arc<Node>,
}

/// What a traced function has captured.
pub struct Captured {
    /// The function's further arguments: the words of each state in turn.
    pub(crate) words: Tracer,
    pub(crate) draws: Draws,
}

/// The streams that a traced function has captured, each with its draws in one run.
#[derive(Default)]
pub(crate) struct Draws(Vec<(Stream, u64)>);

/// The positions of those streams before the first of some runs, each with its draws in one run.
pub(crate) struct States(Vec<(Position, u64)>);

impl Stream {
    /// The state before the first draw of a seed.
    pub fn new(seed: u64) -> Stream {
        Stream::at(Position { start: Start::Seed(seed), draws: 0 })
    }

    fn at(position: Position) -> Stream {
        Stream { serial: Node::next_serial(), position: Arc::new(position.into()) }
    }

    /// A stream at the same position, whose draws do not advance this one.
    #[must_use]
    pub fn fork(&self) -> Stream {
        Stream::at(self.with(|position| position.clone()))
    }

    /// Skips so many draws.
    pub fn advance(&self, draws: u64) {
        self.reserve(draws);
    }

    /// The seed and the draws so far, unless they differ among the runs of a traced function.
    pub fn state(&self) -> Option<(u64, u64)> {
        self.with(|position| match position.start {
            Start::Seed(seed) => Some((seed, position.draws)),
            Start::Traced(_) => None,
        })
    }

    /// Moves this captured stream to the position of `later`, if that is the stream itself or a fork.
    pub(crate) fn follow(&self, later: &Stream) -> bool {
        let later = later.with(|position| position.clone());
        self.with(|position| match (&position.start, &later.start) {
            (Start::Traced(own), Start::Traced(other)) if Arc::ptr_eq(own, other) => {
                position.draws = later.draws;
                true
            }
            _ => false,
        })
    }

    /// Gives `work` the position of the next draw. The draw counts only if `work` succeeds.
    pub(super) fn spend<T>(&self, work: impl FnOnce(&Position) -> Result<T>) -> Result<T> {
        let position = self.reserve(1);
        work(&position).inspect_err(|_| self.give_back(&position, 1))
    }

    /// Skips so many draws, and returns the position before them. No other thread can get it too.
    fn reserve(&self, draws: u64) -> Position {
        self.with(|position| {
            let before = position.clone();
            position.draws = position.draws.wrapping_add(draws);
            before
        })
    }

    /// Undoes [`reserve`](Self::reserve), unless another thread has drawn since.
    fn give_back(&self, before: &Position, draws: u64) {
        self.with(|position| {
            if position.draws == before.draws.wrapping_add(draws) {
                position.draws = before.draws;
            }
        });
    }

    /// Calls `access` on the stream's position, as the function that is being traced sees it.
    fn with<T>(&self, access: impl FnOnce(&mut Position) -> T) -> T {
        FRAME.with_borrow_mut(|frame| match frame {
            Some(frame) if frame.captures(self) => access(frame.position(self)),
            _ => access(&mut self.position.lock()),
        })
    }

    fn is(&self, other: &Stream) -> bool {
        Arc::ptr_eq(&self.position, &other.position)
    }
}

/// What only the bindings need.
#[cfg(feature = "_calls")]
impl Stream {
    /// A stream for a seed that was chosen at random. Plain code would choose another in each call,
    /// so even the traced function that makes the stream captures it.
    pub fn unseeded(seed: u64) -> Stream {
        Stream { serial: 0, ..Stream::new(seed) }
    }

    /// Whether the stream comes from outside a function that is being traced for many runs.
    pub fn is_captured(&self) -> bool {
        FRAME.with_borrow(|frame| frame.as_ref().is_some_and(|frame| frame.captures(self)))
    }

    /// Replaces the seed and the draws so far.
    ///
    /// # Errors
    /// When the stream is captured, since a traced function can only advance such a stream.
    pub fn set_state(&self, seed: u64, draws: u64) -> Result<()> {
        if self.is_captured() {
            let reason = "a traced function cannot restart a generator that it captures; make a \
                          new generator with that seed";
            return Err(crate::error::Error::invalid("seed", reason));
        }
        *self.position.lock() = Position { start: Start::Seed(seed), draws };
        Ok(())
    }
}

impl Position {
    /// The words of the state after so many `more` draws. They are numbers, unless they are traced.
    pub fn words(&self, device: &Device, more: u64) -> [Value; WORDS] {
        let draws = self.draws.wrapping_add(more);
        match &self.start {
            Start::Seed(seed) => [draws, draws >> 32, *seed, seed >> 32]
                .map(|word| Value::Number(Constant::whole(word.into(), DType::U32))),
            Start::Traced(start) => {
                let start = start.each_ref().map(|word| DynArray::of_node(device, word.clone()));
                advanced(start, draws).expect("all are u32 with no axes").map(Value::Array)
            }
        }
    }
}

/// A state after so many draws. The sum goes word by word, since 64 bits may be emulated.
fn advanced(state: [DynArray; WORDS], draws: u64) -> Result<[DynArray; WORDS]> {
    let [mut low, mut high, first, second] = state;
    if draws as u32 != 0 {
        low = low.add(draws as u32)?;
        high = high.add(low.less(draws as u32)?.cast(DType::U32))?;
    }
    if draws >> 32 != 0 {
        high = high.add((draws >> 32) as u32)?;
    }
    Ok([low, high, first, second])
}

impl Frame {
    fn captures(&self, stream: &Stream) -> bool {
        stream.serial < self.serial
    }

    fn position(&mut self, stream: &Stream) -> &mut Position {
        let n = self.streams.iter().position(|(own, _)| own.is(stream)).unwrap_or_else(|| {
            let words = Arc::new([(); WORDS].map(|()| (self.add_word)(&mut self.words)));
            self.streams.push((stream.clone(), Position { start: Start::Traced(words), draws: 0 }));
            self.streams.len() - 1
        });
        &mut self.streams[n].1
    }
}

impl Captured {
    /// Calls the function of `prepare`, whose kernels take the words as parameters.
    pub fn as_numbers<T>(function: impl FnOnce() -> T) -> (T, Captured) {
        Captured::by(|words| words.number(DType::U32), function)
    }

    /// Calls the function of a loop or of `vmap`, whose replay takes the words as arrays.
    pub(crate) fn as_placeholders<T>(function: impl FnOnce() -> T) -> (T, Captured) {
        Captured::by(|words| words.placeholder(Type::new(DType::U32, &[])), function)
    }

    fn by<T>(add_word: fn(&mut Tracer) -> Arc<Node>, function: impl FnOnce() -> T) -> (T, Self) {
        /// Puts the outer frame back, even if the function panics.
        struct Outer(Option<Frame>);
        impl Drop for Outer {
            fn drop(&mut self) {
                FRAME.set(self.0.take());
            }
        }
        let (serial, words) = (Node::next_serial(), Tracer::new());
        let _outer = Outer(FRAME.replace(Some(Frame { serial, streams: vec![], words, add_word })));
        let result = function();
        let Frame { streams, words, .. } = FRAME.take().expect("inner frames have ended");
        let draws = streams.into_iter().map(|(stream, end)| (stream, end.draws)).collect();
        (result, Captured { words, draws: Draws(draws) })
    }
}

impl Draws {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The same draws, with each of the `given` streams in the place of its stand-in.
    pub fn replacing(&self, stand_ins: &[Stream], given: &[Stream]) -> Draws {
        let replaced = |own: &Stream| {
            let pair = stand_ins.iter().zip(given).find(|(stand_in, _)| stand_in.is(own));
            pair.map_or(own, |(_, given)| given).clone()
        };
        Draws(self.0.iter().map(|(stream, each)| (replaced(stream), *each)).collect())
    }

    /// Gives `work` the states for so many `runs`. Their draws count only if `work` succeeds.
    pub fn spend<T>(&self, runs: usize, work: impl FnOnce(States) -> Result<T>) -> Result<T> {
        let all = |each: u64| each.wrapping_mul(runs as u64);
        let reserve = |(stream, each): &(Stream, u64)| (stream.reserve(all(*each)), *each);
        let starts = Vec::from_iter(self.0.iter().map(reserve));
        work(States(starts.clone())).inspect_err(|_| {
            for ((stream, each), (start, _)) in self.0.iter().zip(&starts).rev() {
                stream.give_back(start, all(*each));
            }
        })
    }
}

impl States {
    /// The words of each state at the start of the nth run.
    pub fn of_run(&self, device: &Device, n: usize) -> impl Iterator<Item = Value> {
        self.0
            .iter()
            .flat_map(move |(start, each)| start.words(device, each.wrapping_mul(n as u64)))
    }

    /// The words of each state at the start of so many runs. The words of a count have an axis for
    /// the runs, and those of a seed have none.
    pub fn of_runs(&self, device: &Device, runs: usize) -> Result<Vec<DynArray>> {
        let mut words = Vec::new();
        for (start, each) in &self.0 {
            let [low, high, seed @ ..] = start.words(device, 0).map(|x| x.into_array(device));
            let first = high.cast(DType::U64).bitwise_left_shift(32)?.add(low)?;
            let numbers = DynArray::iota(device, Layout::dense(&[runs])).cast(DType::U64);
            let counts = numbers.multiply(*each)?.add(first)?;
            words.extend([&counts, &counts.bitwise_right_shift(32)?].map(|x| x.cast(DType::U32)));
            words.extend(seed);
        }
        Ok(words)
    }
}
