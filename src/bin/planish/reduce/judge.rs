//! Runs the user's command on a candidate, and says whether it fails as it first did.

use crate::arguments::Reduce;
use crate::failure::Failure;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use tempfile::TempDir;
use wait_timeout::ChildExt;

pub struct Judge {
    command: Vec<OsString>,
    message: Option<String>,
    patience: Duration,
    /// How the command first ended, unless it was stuck.
    failure: Option<ExitStatus>,
    directory: TempDir,
}

impl Judge {
    /// Runs the command on the whole module, on which it must fail.
    pub fn new(arguments: &Reduce, text: &str) -> Result<Judge, Failure> {
        let timeout = arguments.timeout.map(|seconds| Duration::from_secs(seconds.get().into()));
        let mut judge = Judge {
            command: arguments.command.clone(),
            message: arguments.message.clone(),
            patience: timeout.unwrap_or(Duration::from_secs(u32::MAX.into())),
            failure: None,
            directory: TempDir::new()
                .map_err(|error| Failure::in_file("a temporary directory", error))?,
        };
        let start = Instant::now();
        let (status, has_message) = judge.run(text)?;
        if status.is_some_and(|status| status.success()) {
            return Err(arguments.input.failure("the command does not fail on it"));
        }
        if !has_message {
            return Err(arguments
                .input
                .failure("the command fails on it, but does not print the message"));
        }
        judge.failure = status;
        judge.patience = timeout.unwrap_or(10 * start.elapsed() + Duration::from_secs(1));
        Ok(judge)
    }

    pub fn still_fails(&self, text: &str) -> Result<bool, Failure> {
        Ok(self.run(text)? == (self.failure, true))
    }

    /// How the command ends, unless it is stuck, and whether it prints the message.
    fn run(&self, text: &str) -> Result<(Option<ExitStatus>, bool), Failure> {
        let (status, printed) = self.spawn(text).map_err(|error| {
            Failure::in_file(self.command[0].display(), format!("cannot run: {error}"))
        })?;
        Ok((
            status,
            self.message
                .as_ref()
                .is_none_or(|message| String::from_utf8_lossy(&printed).contains(message)),
        ))
    }

    fn spawn(&self, text: &str) -> io::Result<(Option<ExitStatus>, Vec<u8>)> {
        let [module, log] = ["candidate.pir", "log"].map(|name| self.directory.path().join(name));
        fs::write(&module, text)?;
        let (words, printed) = (&self.command[1..], File::create(&log)?);
        let mut command = Command::new(&self.command[0]);
        command.args(words.iter().map(|word| if word == "{}" { module.as_os_str() } else { word }));
        command.args(words.iter().all(|word| word != "{}").then_some(&module));
        command.stdin(Stdio::null()).stdout(printed.try_clone()?).stderr(printed);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);

        let mut child = command.spawn()?;
        let status = child.wait_timeout(self.patience)?;
        if status.is_none() {
            stop(&mut child)?;
        }
        Ok((status, fs::read(log)?))
    }
}

/// Stops a script together with the program that it is waiting for.
fn stop(child: &mut Child) -> io::Result<()> {
    #[cfg(unix)]
    #[allow(unsafe_code)]
    // SAFETY: this touches no memory, and the child has not been waited for, so the group is still its own.
    unsafe {
        libc::killpg(child.id() as libc::pid_t, libc::SIGKILL)
    };
    child.kill()?;
    child.wait().map(drop)
}
