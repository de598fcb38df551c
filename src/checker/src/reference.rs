//! The rules' documentation as Markdown, for the terminal and for the reference page.

use crate::{RULES, Rule, Set};

impl Rule {
    /// Everything but the heading.
    pub fn description(&self) -> String {
        let (summary, docs) = (self.summary, self.docs.trim());
        let (faulty, mended) = (example(self.faulty), example(self.mended));
        format!("Finds {summary}.\n\n{docs}\n\nFaulty:\n\n{faulty}\nMended:\n\n{mended}")
    }
}

fn example(sample: &str) -> String {
    let block = |file: &str, code: &str| {
        let (language, comment) = match file.rsplit('.').next() {
            Some("R" | "NAMESPACE") => ("r", "#"),
            Some("cpp") => ("cpp", "//"),
            _ => ("c", "//"),
        };
        let title = if file.is_empty() { String::new() } else { format!("{comment} {file}\n") };
        // The words after a mark's severity are only for the test.
        let lines = code.trim_end().lines().map(|line| match line.split_once(&format!("{comment}~ ")) {
            Some((code, mark)) => format!("{code}{comment} {}\n", mark.split(':').next().unwrap_or(mark)),
            None => format!("{line}\n"),
        });
        format!("```{language}\n{title}{}```\n", lines.collect::<String>())
    };
    match sample.strip_prefix("--- ") {
        Some(files) => {
            let blocks =
                files.split("\n--- ").filter_map(|file| file.split_once('\n')).map(|(file, code)| block(file, code));
            blocks.collect::<Vec<_>>().join("\n")
        }
        None => block("", sample),
    }
}

/// The text of `docs/rules.md`.
pub fn reference_page() -> String {
    let mut page = String::from(
        "# Rules\n\nThis page is made from the rules' files, and `sextant rule NAME` prints the same. [Checking](check.md) \
         explains severities and options.\nThe examples leave out R's headers.\n\n| set | rule | finds |\n|---|---|---|\n",
    );
    let of_set = |set| RULES.iter().filter(move |rule| rule.set == set);
    for rule in Set::ALL.into_iter().flat_map(of_set) {
        page += &format!("| `{}` | [{name}](#{name}) | {} |\n", rule.set.name(), rule.summary, name = rule.name);
    }
    for set in Set::ALL {
        page += &format!("\n## The set `{}`\n", set.name());
        of_set(set).for_each(|rule| page += &format!("\n### {}\n\n{}", rule.name, rule.description()));
    }
    page
}
