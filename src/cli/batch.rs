//! `sextant batch`.

use crate::Outcome;
use crate::arguments::{self, BatchFormat};
use crate::export::deliver_page;
use indicatif::{ProgressBar, ProgressStyle};
use sextant_driver::{Batch, Cancel, Journal, ReportStatus};
use std::io::Write;
use std::task::Poll;

pub fn run(arguments: arguments::Batch, cancel: &Cancel) -> Outcome {
    let quiet = arguments.shared.quiet;
    let mut paths = Batch::packages(arguments.paths);
    let mut for_page = (arguments.format == BatchFormat::Html).then(Vec::new);
    let (output, page) = if for_page.is_some() { (None, arguments.output) } else { (arguments.output, None) };
    page.iter().try_for_each(|file| sextant_export::check_destination(file, &[]))?;
    let resumed = output.map(|file| Journal::resume(&file, &paths)).transpose()?;
    let (mut journal, done) = resumed.map_or((None, Vec::new()), |(journal, done)| (Some(journal), done));
    paths.retain(|path| {
        let path = Some(Batch::identify(path));
        done.iter().all(|report| report.path != path)
    });
    let mut statuses: Vec<ReportStatus> = done.into_iter().map(|report| report.status).collect();
    let earlier = statuses.len();

    let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::new(paths.len() as u64) };
    bar.set_style(ProgressStyle::with_template("{bar:40} {pos}/{len} {elapsed} {wide_msg}")?);
    let reports = Batch { options: arguments.shared.options()?, timeout: Some(arguments.timeout) }.start(paths)?;
    loop {
        cancel.check()?;
        let report = match reports.poll() {
            Poll::Ready(Some(report)) => report?,
            Poll::Ready(None) => break,
            Poll::Pending => {
                bar.tick();
                continue;
            }
        };
        match (&mut journal, &mut for_page) {
            (Some(journal), _) => journal.append(&report)?,
            (_, Some(reports)) => reports.push(report.clone()),
            _ => bar.suspend(|| writeln!(std::io::stdout(), "{}", report.to_json()))?,
        }
        if report.status == ReportStatus::Failed && !quiet {
            bar.suspend(|| report.problems.iter().for_each(|problem| eprintln!("{}: {problem}", report.package)));
        }
        statuses.push(report.status);
        bar.set_message(report.package);
        bar.inc(1);
    }
    bar.finish_and_clear();
    if let Some(mut reports) = for_page {
        reports.sort_by(|a, b| (&a.package, &a.path).cmp(&(&b.package, &b.path)));
        deliver_page(reports, true, page.as_deref())?;
    }

    let count = |status| statuses.iter().filter(|&&other| other == status).count();
    let [complete, partial, failed] = [ReportStatus::Complete, ReportStatus::Partial, ReportStatus::Failed].map(count);
    if !quiet {
        let resumed = if earlier > 0 { format!(" ({earlier} from an earlier run)") } else { String::new() };
        eprintln!("packages: {complete} complete, {partial} partial, {failed} failed{resumed}");
    }
    Ok(ReportStatus::of(complete == statuses.len(), failed == statuses.len()))
}
