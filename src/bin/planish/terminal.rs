//! Standard error, which has colour and progress only if it is a terminal.

use clap::builder::styling::{AnsiColor, Style, Styles};
use indicatif::{ProgressBar, ProgressStyle};
use std::fmt::{self, Display};
use std::io::Write;
use std::time::Duration;

pub const STRONG: Style = Style::new().bold();
pub const ERROR: Style = AnsiColor::Red.on_default().bold();
pub const NOTE: Style = AnsiColor::Cyan.on_default().bold();
pub const DONE: Style = AnsiColor::Green.on_default().bold();
pub const MISSED: Style = AnsiColor::Yellow.on_default().bold();

pub const HELP: Styles = Styles::styled().header(DONE).usage(DONE).literal(NOTE);

pub fn painted(style: Style, text: impl Display) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{style}{text}{style:#}"))
}

/// Writes whole lines. If standard error is closed, there is nobody to tell.
pub fn tell(lines: impl Display) {
    _ = anstream::stderr().write_all(lines.to_string().as_bytes());
}

pub fn note(text: impl Display) {
    tell(format_args!("{} {text}\n", painted(NOTE, "note:")));
}

/// A line that shows work of unknown length going on, until it is dropped.
pub fn progress() -> ProgressBar {
    let style =
        ProgressStyle::with_template("{spinner:.cyan} {elapsed_precise}  {pos} tried; {msg}");
    let line = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
    line.enable_steady_tick(Duration::from_millis(120));
    line
}
