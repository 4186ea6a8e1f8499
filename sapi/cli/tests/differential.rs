//! A quick run of the differential tester.

use std::path::Path;

use phpr_difftest::{Tester, generate};

#[test]
fn generated_programs_print_the_same_in_every_mode() {
    let tester = Tester::of_phpr(Path::new(env!("CARGO_BIN_EXE_phpr")), None);
    for seed in 0..8 {
        let program = generate(seed);
        if let Some(difference) = tester.check(&program).unwrap() {
            let (program, difference) = tester.shrink(program, difference);
            panic!("seed {seed} differs under {difference}\n{program}");
        }
    }
}
