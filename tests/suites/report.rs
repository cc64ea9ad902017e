//! Counts verdicts by machine and by cause, and says whether the suite has passed.

use crate::run::{Run, Verdict};
use anyhow::{Result, ensure};
use planish_corpus::Machine;
use std::collections::BTreeMap;

/// Prints the table. On each machine some run must pass, none may fail, and at most `tolerated`
/// percent may be refused.
pub fn conclude(machines: &[Machine], verdicts: &[(Run, Verdict)], tolerated: usize) -> Result<()> {
    let mut rows = BTreeMap::<Verdict, BTreeMap<&str, usize>>::new();
    for (run, verdict) in verdicts {
        let row = match verdict {
            Verdict::Failed(_) => Verdict::Failed(String::new()),
            _ => verdict.clone(),
        };
        *rows.entry(row).or_default().entry(run.machine.name).or_default() += 1;
    }
    machines.iter().for_each(|machine| print!("{:>12}", machine.name));
    println!();
    for (verdict, counts) in &rows {
        machines.iter().for_each(|machine| print!("{:12}", counts.get(machine.name).unwrap_or(&0)));
        match verdict {
            Verdict::Passed => println!("  passed"),
            Verdict::Skipped(why) => println!("  skipped: {why}"),
            Verdict::Refused(why) => println!("  refused: {why}"),
            Verdict::Failed(_) => println!("  FAILED"),
        }
    }

    for &Machine { name, .. } in machines {
        let count = |is_counted: fn(&Verdict) -> bool| -> usize {
            let counted = rows.iter().filter(|(verdict, _)| is_counted(verdict));
            counted.filter_map(|(_, counts)| counts.get(name)).sum()
        };
        let passed = count(|verdict| matches!(verdict, Verdict::Passed));
        let refused = count(|verdict| matches!(verdict, Verdict::Refused(_)));
        let failed = count(|verdict| matches!(verdict, Verdict::Failed(_)));
        ensure!(failed == 0, "{failed} runs failed on {name}");
        ensure!(passed > 0, "no run passed on {name}");
        ensure!(
            100 * refused <= tolerated * (passed + refused),
            "over {tolerated}% of the runs were refused on {name}"
        );
    }
    Ok(())
}
