//! Sums up the engine's spans as a tree of runs, calls and loops.

use std::fmt::{Debug, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use tracing::field::{Field, Visit};
use tracing::span::{Attributes, Id};
use tracing::{Event, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

/// What some work on this thread spends its steps on.
pub fn table<T, E>(work: impl FnOnce() -> Result<T, E>) -> Result<String, E> {
    let tree = SpanTree(Arc::new(Mutex::new(vec![SpanRow::default()])));
    tracing::subscriber::with_default(tracing_subscriber::registry().with(tree.clone()), work)?;
    let mut text = "   steps  allowed  times\n".to_owned();
    tree.open()[0].write_below(0, &mut text);
    Ok(text)
}

/// All the spans of one name under one row.
#[derive(Default)]
struct SpanRow {
    label: String,
    times: usize,
    steps: u64,
    allowed: Option<u64>,
    /// Each message, with how often it came.
    notes: Vec<(String, usize)>,
    below: Vec<SpanRow>,
}

impl SpanRow {
    fn write_below(&mut self, depth: usize, text: &mut String) {
        self.below.sort_by_key(|row| std::cmp::Reverse(row.steps));
        // A loop that no path comes to has nothing to show.
        for row in self.below.iter_mut().filter(|row| row.steps > 0 || !row.notes.is_empty()) {
            let SpanRow { label, times, steps, allowed, notes, .. } = &*row;
            let allowed = allowed.map(|steps| steps.to_string()).unwrap_or_default();
            let note = |(note, count): &(String, usize)| match count == times {
                true => format!(" [{note}]"),
                false => format!(" [{note} x{count}]"),
            };
            let notes = String::from_iter(notes.iter().map(note));
            writeln!(text, "{steps:8} {allowed:>8} {times:6}  {}{label}{notes}", "  ".repeat(depth)).ok();
            row.write_below(depth + 1, text);
        }
    }
}

impl Visit for SpanRow {
    fn record_u64(&mut self, field: &Field, value: u64) {
        match field.name() {
            "steps" => self.steps += value,
            _ => self.allowed = self.allowed.max(Some(value)),
        }
    }

    fn record_debug(&mut self, _: &Field, message: &dyn Debug) {
        let message = format!("{message:?}");
        match self.notes.iter_mut().find(|note| note.0 == message) {
            Some(note) => note.1 += 1,
            None => self.notes.push((message, 1)),
        }
    }
}

/// The rows of the spans that are open, the root first. Each is taken out of its parent meanwhile.
#[derive(Clone)]
struct SpanTree(Arc<Mutex<Vec<SpanRow>>>);

impl SpanTree {
    fn open(&self) -> MutexGuard<'_, Vec<SpanRow>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<S: Subscriber> Layer<S> for SpanTree {
    fn on_new_span(&self, span: &Attributes, _: &Id, _: Context<S>) {
        let (mut open, mut label) = (self.open(), span.metadata().name().to_owned());
        span.record(&mut |field: &Field, value: &dyn Debug| label += &format!(" {field} {value:?}"));
        let Some(SpanRow { below, .. }) = open.last_mut() else { return };
        let row = below.iter().position(|row| row.label == label).map(|at| below.remove(at)).unwrap_or_default();
        open.push(SpanRow { label, times: row.times + 1, ..row });
    }

    fn on_event(&self, event: &Event, _: Context<S>) {
        self.open().last_mut().into_iter().for_each(|row| event.record(row));
    }

    fn on_close(&self, _: Id, _: Context<S>) {
        let mut open = self.open();
        let row = open.pop();
        open.last_mut().zip(row).into_iter().for_each(|(parent, row)| parent.below.push(row));
    }
}
