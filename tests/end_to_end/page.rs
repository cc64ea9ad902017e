//! The page of passes, as Chromium shows it. `page.js` does the clicking.

use anyhow::{Context, Result, ensure};
use libtest_mimic::Trial;
use planish_corpus::{Form, FrontEnd, Machine, Program, Tool, output_of, test_needing};
use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::Command;

const CHROMIUM: Tool = Tool::new("chromium", "chromium");
/// It is to load the page, and reach for nothing else.
const FLAGS: [&str; 6] = [
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--dump-dom",
];

pub fn tests() -> [Trial; 3] {
    [
        test_needing("page::tarn", [CHROMIUM], tarn),
        test_needing("page::sqlite", [CHROMIUM, Tool::CLANG], sqlite),
        test_needing("page::names_stay_text", [CHROMIUM], names_stay_text),
    ]
}

/// What `page.js` reports.
struct Seen(HashMap<String, String>);

impl Seen {
    fn of(input: &Path, function: &str, is_dark: bool) -> Result<Seen> {
        let directory = tempfile::tempdir()?;
        let page = directory.path().join("page.html");
        let mut planish = Command::new(env!("CARGO_BIN_EXE_planish"));
        planish.arg("compile").arg(input).args(["--only-function", function, "--html"]).arg(&page);
        output_of(planish.current_dir(&directory))?;
        fs::write(
            &page,
            format!("{}<script>{}</script>", fs::read_to_string(&page)?, include_str!("page.js")),
        )?;

        let mut chromium = CHROMIUM.command();
        chromium
            .args(FLAGS)
            .arg(format!("--user-data-dir={}", directory.path().join("profile").display()));
        chromium.arg(format!("--blink-settings=preferredColorScheme={}", u8::from(!is_dark)));
        let dump = output_of(chromium.arg(page))?;
        let report = dump.find("{\"").zip(dump.rfind('}')).context("the script has not run")?;
        let seen = Seen(serde_json::from_str(&dump[report.0..=report.1])?);
        seen.is("ink", if is_dark { "rgb(230, 237, 243)" } else { "rgb(31, 35, 40)" })?;
        seen.is("title", function)?;
        seen.is("scripts", "2")?;
        seen.is("byNothing", "")?;
        seen.has("byBlock", "input,")?;
        for click in ["byValue", "byLine"] {
            seen.has(click, "source,input,")?;
            seen.has(click, ",machine code")?;
        }
        Ok(seen)
    }

    fn is(&self, key: &str, text: &str) -> Result<()> {
        ensure!(self.0[key] == text, "{key} is {:?}, not {text:?}", self.0[key]);
        Ok(())
    }

    fn has(&self, key: &str, text: &str) -> Result<()> {
        ensure!(self.0[key].contains(text), "{key} lacks {text:?}: {:.2000}", self.0[key]);
        Ok(())
    }
}

fn tarn() -> Result<()> {
    let directory = tempfile::tempdir()?;
    let seen =
        Seen::of(&crate::tarn::stored("hash_map", directory.path())?, "tarn.Map.find", false)?;
    seen.has("source", "index = (index + 1) & mask;")?;
    seen.has("source", "if x[i] != y[i] {")?;
    seen.has("remarks", "@tarn..same inlined")?;
    seen.has("rules", "nilcheck")?;
    seen.is("changes", "added,altered,removed")
}

fn sqlite() -> Result<()> {
    let mut sources = Program::SQLITE.sources()?;
    sources.flags.push("-g".into());
    let files = FrontEnd::new(Machine::host()?).ir_files(&sources, Form::Raw)?;
    let seen = Seen::of(&files[0], "sqlite3VdbeMemSetStr", true)?;
    seen.has("source", "int sqlite3VdbeMemSetStr(")?;
    seen.has("rules", " for v")
}

fn names_stay_text() -> Result<()> {
    const NAME: &str = "</title></script><img src=x onerror=alert(1)>&amp;";
    let directory = tempfile::tempdir()?;
    let input = directory.path().join("<img src=x>.pir");
    let source = format!(
        "function @\"{NAME}\"(x: i64) -> i64 {{\n y = add x, 0 ; {NAME}\n z = call @\"{NAME}\"(y)\n w = mul z, z\n return w\n}}"
    );
    fs::write(&input, source)?;
    let seen = Seen::of(&input, NAME, false)?;
    seen.has("source", &format!("; {NAME}"))?;
    seen.has("remarks", &format!("@{NAME} not inlined"))
}
