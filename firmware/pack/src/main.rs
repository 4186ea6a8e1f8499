//! `phpr-pack ENTRIES IMAGE [--no-short-tags]`, for `firmware/run`.
//!
//! The entries are words that each follow their length, in threes: a kind, a name and the contents. The compiler is
//! told of no built-ins, so one image suits a board with any features.

use std::error::Error;
use std::{env, fs, thread};

use phpr_bytecode::image::{ImageWriter, Kind};
use phpr_compiler::{Options, Start, SyntaxOptions};

/// For the deepest nesting that the compiler takes.
const STACK_SIZE: usize = 256 << 20;

type Outcome = Result<(), Box<dyn Error + Send + Sync>>;

fn words_of(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let length = u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?);
        bytes.split_off(..length as usize)
    })
}

/// A script with an error stays as source, so that the board reports it if it is ever included.
fn add_script(image: &mut ImageWriter, path: &[u8], source: &[u8], short_open_tag: bool) {
    let syntax = SyntaxOptions { start: Start::Shebang, short_open_tag, ..SyntaxOptions::default() };
    let options = Options { syntax, is_reproducible: true, ..Options::new(path, Start::Shebang) };
    if let Ok(mut script) = phpr_compiler::compile(source, &options) {
        phpr_opt::optimize_script(&mut script);
        image.add_script(&script);
    }
}

fn pack() -> Outcome {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [input, output, flags @ ..] = &arguments[..] else { return Err("expected two paths".into()) };
    let (entries, mut image) = (fs::read(input)?, ImageWriter::default());
    for &[kind, name, contents] in words_of(&entries).collect::<Vec<_>>().as_chunks().0 {
        if kind == b"script" {
            add_script(&mut image, name, contents, flags != ["--no-short-tags"]);
        }
        image.add(if kind == b"note" { Kind::Note } else { Kind::File }, name, contents);
    }
    Ok(fs::write(output, image.finish()?)?)
}

fn main() -> Outcome {
    thread::Builder::new().stack_size(STACK_SIZE).spawn(pack)?.join().map_err(|_| "the compiler failed")?
}
