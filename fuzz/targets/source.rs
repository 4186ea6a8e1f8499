//! Source is compiled, optimized and stored, and never run.

#![no_main]

use phpr_bytecode::image::{Image, ImageWriter};
use phpr_bytecode::script_listing;
use phpr_compiler::{Options, Start};

const NAME: &[u8] = b"/input.php";

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    let Ok(mut script) = phpr_compiler::compile(source, &Options::new(NAME, Start::Shebang)) else { return };
    phpr_opt::optimize_script(&mut script);
    let mut writer = ImageWriter::default();
    writer.add_script(&script);
    let image = Image::open(writer.finish().unwrap().leak()).unwrap();
    let loaded = image.script(NAME).unwrap().unwrap();
    let [before, after] = [&script, &loaded].map(|script| script_listing(script, |function| function.code.clone()));
    assert_eq!(before, after);
});
