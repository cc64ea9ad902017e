//! Searches a generated log with each of regex's engines, and reports through serde_json.

use regex::{Regex, RegexBuilder, RegexSet};
use serde_json::{Value, json};

const PATTERNS: [&str; 8] = [
    r"copper",
    r"smith|sheet|hammers|dent",
    r"(?i)\bGRÖßE\b",
    r"(?m)^(?<day>\d{4}-\d\d-\d\d) (\w+)",
    r"[\p{Greek}\p{Han}]+",
    r"\w+@\w+\.(?:org|example)",
    r"(a|b|e)*?t\s+\S{3,5}$",
    r"-?\d+\.\d+(e[-+]?\d+)?",
];

fn log() -> String {
    let words = "the smith hammers a sheet of copper Größe σοφός 大小 dent tin@forge.example \"at\"";
    let (words, mut state) = (Vec::from_iter(words.split(' ')), 1u64);
    let mut next = move || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize
    };
    let mut line = |_| {
        let date = format!("20{:02}-{:02}-{:02}", next() % 30, 1 + next() % 12, 1 + next() % 28);
        let text = Vec::from_iter((0..next() % 12).map(|_| words[next() % words.len()])).join(" ");
        format!("{date} {text} {:e} at last", next() as f64 / 7.0)
    };
    Vec::from_iter((0..400).map(&mut line)).join("\n")
}

fn main() {
    let log = log();
    let search = |pattern| {
        let regex = Regex::new(pattern).unwrap();
        let last = regex.captures_iter(&log).last().unwrap();
        json!({
            "pattern": pattern,
            "count": regex.find_iter(&log).count(),
            "offsets": regex.find_iter(&log).map(|found| found.start()).sum::<usize>(),
            "groups": Vec::from_iter(last.iter().map(|group| group.map(|group| group.as_str()))),
            "number": last[0].parse::<f64>().ok(),
            "replaced": regex.replace_all(log.lines().nth(7).unwrap(), "<$0|$day>"),
        })
    };
    let report = Value::from_iter(PATTERNS.map(search));
    let text = serde_json::to_string_pretty(&report).unwrap();
    println!("{text}\n{}", serde_json::from_str::<Value>(&text).unwrap());

    let set = RegexSet::new(PATTERNS).unwrap();
    for line in log.lines().take(20) {
        println!("{:?}", Vec::from_iter(set.matches(line)));
    }
    for pattern in [r"(unclosed", r"\p{Nothing}", r"\w{200}"] {
        println!("{}", RegexBuilder::new(pattern).size_limit(1 << 16).build().unwrap_err());
    }
    for text in [r#"{"a": [1e400]}"#, r#"["\ud83d\ude00", -0.0, 18446744073709551615]"#, "[1,]"] {
        println!("{:?}", serde_json::from_str::<Value>(text));
    }
}
