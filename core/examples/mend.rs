//! Checks a part for a printer, repairs it, and saves it as 3MF: `mend PRINTER IN OUT.3mf`.

use meshloupe_core::check::Printer;
use meshloupe_core::compare::Comparison;
use meshloupe_core::edit::{Edit, Repair};
use meshloupe_core::export::{Destination, Export, Replace};
use meshloupe_core::io::Target;
use meshloupe_core::project::Pipeline;
use meshloupe_core::{Error, Progress, Result};
use std::path::Path;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [printer, input, output] = &arguments[..] else {
        return Err(Error::Refused("usage: mend PRINTER IN OUT.3mf".into()));
    };
    let (output, progress) = (Path::new(output), Progress::default());

    let mut pipeline = Pipeline {
        printer: Printer::find(printer)?.into(),
        ..Pipeline::default()
    };
    let before = pipeline.run_on_file(Path::new(input), &progress)?;
    println!("Before: {}", before.report.judgement().headline);
    for finding in &before.report.findings {
        println!("  {}", finding.summary());
    }

    pipeline.recipe.edits.push(Edit::Repair(Repair::default()));
    let after = pipeline.run(before.model.scene().clone(), &progress)?;
    println!("After: {}", after.report.judgement().headline);
    println!(
        "  {}",
        Comparison::new(&before, &after, &progress)?.summary()
    );

    let export = Export::new(&after.model, Target::THREE_MF, output, &progress)?;
    for loss in &export.losses {
        println!("  {}", loss.message);
    }
    export.save(&Destination {
        path: output,
        sources: before.model.scene().sources(),
        replace: Replace::Nothing,
    })
}
