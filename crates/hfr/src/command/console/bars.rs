//! Progress events as bars on a terminal, and as an occasional line in a log file.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use tracing::field::{Field, Visit};
use tracing::{Event, Subscriber};
use tracing_subscriber::Layer;
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::layer::Context;

const BETWEEN_LINES: Duration = Duration::from_secs(15);

/// Draws progress, and writes log lines without tearing it.
#[derive(Clone, Default)]
pub(super) struct Bars {
    screen: MultiProgress,
    /// Each running task's bar, and when it last wrote a line.
    tasks: Arc<Mutex<HashMap<String, (ProgressBar, Instant)>>>,
}

impl Bars {
    /// Takes the bars off the screen while `write` runs.
    pub(super) fn aside<T>(&self, write: impl FnOnce() -> T) -> T {
        self.screen.suspend(write)
    }

    /// Clears the bars of tasks that will not finish.
    pub(super) fn abandon(&self) {
        if let Ok(mut tasks) = self.tasks.lock() {
            tasks.drain().for_each(|(_, (bar, _))| bar.finish_and_clear());
        }
    }
}

#[derive(Default)]
struct Step {
    task: String,
    done: u64,
    total: u64,
}

impl Visit for Step {
    fn record_u64(&mut self, field: &Field, value: u64) {
        *(if field.name() == "done" { &mut self.done } else { &mut self.total }) = value;
    }

    fn record_str(&mut self, _: &Field, value: &str) {
        self.task = value.into();
    }

    fn record_debug(&mut self, _: &Field, value: &dyn std::fmt::Debug) {
        self.task = format!("{value:?}");
    }
}

impl<S: Subscriber> Layer<S> for Bars {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut step = Step::default();
        event.record(&mut step);
        let (Step { task, done, total }, Ok(mut tasks)) = (step, self.tasks.lock()) else { return };
        if done >= total {
            if let Some((bar, _)) = tasks.remove(&task) {
                bar.finish_and_clear();
            }
            return;
        }
        let (bar, last_line) = tasks.entry(task.clone()).or_insert_with(|| {
            let style = ProgressStyle::with_template("{msg:32} {wide_bar} {pos}/{len}, {eta} left")
                .expect("it is valid");
            (
                self.screen.add(ProgressBar::new(total).with_style(style).with_message(task.clone())),
                Instant::now(),
            )
        });
        bar.set_length(total);
        bar.set_position(done);
        if self.screen.is_hidden() && last_line.elapsed() >= BETWEEN_LINES {
            *last_line = Instant::now();
            let _ = writeln!(io::stderr(), "      {task}: {done} of {total}");
        }
    }
}

impl MakeWriter<'_> for Bars {
    type Writer = Self;

    fn make_writer(&self) -> Self {
        self.clone()
    }
}

impl Write for Bars {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.aside(|| io::stderr().write_all(line)).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
