//! Runs a job for another process, which sends a line and gets a line.
//!
//! | Request | Answer |
//! | --- | --- |
//! | `run` | `ok MILLISECONDS` |
//! | `read POSITION...` | `ok LENGTH VALUE...`, from the last run |
//!
//! A failure answers `error MESSAGE` and ends the conversation.

use std::panic::{UnwindSafe, catch_unwind};

use super::Result;
use super::job::{Job, Run};

pub fn serve(job: impl FnOnce() -> Result<Job> + UnwindSafe) {
    let message = match catch_unwind(|| answer_requests(job()?)) {
        Ok(Ok(())) => return,
        Ok(Err(error)) => error.to_string(),
        Err(panic) => panic.downcast_ref::<String>().map_or("it panicked", |why| why).to_owned(),
    };
    println!("error {}", words(message.split_whitespace()));
}

fn answer_requests(mut job: Job) -> Result<()> {
    let mut last: Option<Run> = None;
    for request in std::io::stdin().lines() {
        let request = request?;
        if request == "run" {
            drop(last.take());
            println!("ok {}", last.insert(job()?).milliseconds);
        } else {
            let positions = request.strip_prefix("read").ok_or("an unknown request")?;
            let sample = (last.take().ok_or("nothing to read")?.read)(&numbers(positions)?)?;
            println!("ok {} {}", sample.len, words(&sample.values));
        }
    }
    Ok(())
}

pub fn words(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}

pub fn numbers<T: std::str::FromStr>(words: &str) -> Result<Vec<T>> {
    let parse = |word: &str| word.parse().map_err(|_| format!("{word:?} is not a number").into());
    words.split_whitespace().map(parse).collect()
}
