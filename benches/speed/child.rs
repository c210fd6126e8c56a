//! Jobs that run in another process, which `common::serve` answers for.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use crate::common::Result;
use crate::common::job::{Job, Run, Sample};
use crate::common::serve::{numbers, words};
use crate::race::Problem;

/// One process serves every round, and times itself. Each answer may take `seconds`.
pub fn warm(mut command: Command, seconds: u64) -> Job {
    let mut started = None;
    Box::new(move || {
        // A process that fails to answer is dropped here, lest it go on and slow the others.
        let child = match started.take() {
            Some(child) => child,
            None => Rc::new(Child::start(&mut command, seconds)?),
        };
        let milliseconds = child.ask("run")?.parse()?;
        started = Some(Rc::clone(&child));
        Ok(Run { milliseconds, read: Box::new(move |positions| child.read(positions)) })
    })
}

/// Each round is a new process with empty caches, timed until its result is on the host.
pub fn cold(mut command: Command, seconds: u64, positions: Rc<[usize]>) -> Job {
    Box::new(move || {
        // Drivers keep shaders in the user's cache. So does Burn its tunings, if it is built to
        // keep them and the working folder is in no project.
        let empty = tempfile::tempdir()?;
        command.current_dir(&empty);
        for cache in ["XDG_CACHE_HOME", "LOCALAPPDATA", "MESA_SHADER_CACHE_DIR"] {
            command.env(cache, empty.path());
        }
        let first_result = || {
            let child = Child::start(&mut command, seconds)?;
            child.ask("run")?;
            Ok((child.read(&positions)?, child, empty))
        };
        Run::of(first_result, |(sample, ..), _| Ok(sample))
    })
}

struct Child {
    process: std::process::Child,
    answers: Receiver<String>,
    seconds: u64,
}

impl Child {
    fn start(command: &mut Command, seconds: u64) -> Result<Child> {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let lines = BufReader::new(process.stdout.take().expect("it is piped")).lines();
        // A pipe cannot be read with a time limit, but a channel can.
        let (sender, answers) = channel();
        std::thread::spawn(move || {
            lines.map_while(|line| line.ok()).try_for_each(|l| sender.send(l))
        });
        Ok(Child { process, answers, seconds })
    }

    fn ask(&self, request: &str) -> Result<String> {
        // If the process has ended, its last line says more than the broken pipe.
        _ = writeln!(self.process.stdin.as_ref().expect("it is piped"), "{request}");
        match self.answers.recv_timeout(Duration::from_secs(self.seconds)) {
            Ok(answer) => match answer.strip_prefix("ok ") {
                Some(answer) => Ok(answer.to_owned()),
                None => Err(answer.trim_start_matches("error ").into()),
            },
            Err(RecvTimeoutError::Timeout) => Err(Problem::CutOff { seconds: self.seconds }.into()),
            Err(RecvTimeoutError::Disconnected) => Err("its process crashed".into()),
        }
    }

    fn read(&self, positions: &[usize]) -> Result<Sample> {
        let answer = self.ask(&format!("read {}", words(positions)))?;
        let (len, values) = answer.split_once(' ').ok_or("its answer has no values")?;
        Ok(Sample { len: len.parse()?, values: numbers(values)? })
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
