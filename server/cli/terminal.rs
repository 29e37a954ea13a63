//! Talking to the person at the terminal.

use annotate_snippets::renderer::{AnsiColor, Style};
use std::io::{IsTerminal, Write};

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// Unlike `println!`, it reports a closed pipe and strips styles where they do not belong.
pub fn print(text: &str) -> std::io::Result<()> {
    let mut output = anstream::stdout().lock();
    output.write_all(text.as_bytes()).and_then(|()| output.flush())
}

/// For output without styles, which may be large.
pub fn print_plain(text: &str) -> std::io::Result<()> {
    std::io::stdout().write_all(text.as_bytes())
}

pub fn print_json(json: &impl serde::Serialize) -> std::io::Result<()> {
    print_plain(&(crate::syntax::inert::json(&serde_json::to_string_pretty(json)?) + "\n"))
}

pub fn error(message: &str) {
    anstream::eprintln!("{BAD}error{BAD:#}: {message}");
}

pub fn is_interactive() -> bool {
    std::io::stdin().is_terminal()
}

/// `None` at the end of input.
pub async fn read_line(prompt: &str) -> Option<String> {
    anstream::eprint!("{STRONG}{prompt}{STRONG:#} ");
    let line = tokio::task::spawn_blocking(|| std::io::stdin().lines().next()?.ok()).await.ok()??;
    Some(line.trim().into())
}

/// Anything but a yes is a no, and so is having no terminal.
pub async fn confirm(question: &str) -> bool {
    anstream::eprintln!("{question}");
    is_interactive()
        && read_line("[y/N]").await.is_some_and(|answer| matches!(answer.to_lowercase().as_str(), "y" | "yes"))
}

/// Rows with aligned columns. Those whose index is in `right` are numbers.
pub fn table<const N: usize>(rows: &[[String; N]], right: &[usize]) -> String {
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let cell = |(column, text): (usize, &String)| {
        if right.contains(&column) {
            format!("{text:>0$}", widths[column])
        } else {
            format!("{text:0$}", widths[column])
        }
    };
    rows.iter()
        .map(|row| row.iter().enumerate().map(cell).collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n")
        .collect()
}
