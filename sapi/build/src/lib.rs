//! `phpr --build`: a program's image, appended to a copy of the engine.
//!
//! `discover` compiles what the main files reach, `link` works out what holds for the whole program, and `bind` puts
//! that to use before the optimizer runs. No PHP code runs at any point.

mod autoload;
mod bind;
mod cache;
mod discover;
mod embedded;
mod executable;
mod expression;
mod link;
mod parallel;
mod paths;
mod plan;
mod progress;
mod survey;

pub use embedded::Program;
use phpr_engine::Vm;
use phpr_engine::bytecode::Script;
use phpr_engine::bytecode::image::{Image, ImageWriter, Kind};
use phpr_ext_files::bundle::LINK_NOTE;
pub use plan::Plan;

use crate::cache::Cache;
use crate::discover::{Sources, Unit};
use crate::link::Linked;
use crate::progress::Progress;

/// The error is for the user.
type Result<T = ()> = std::result::Result<T, String>;

fn image_of(script: &Script) -> Vec<u8> {
    let mut writer = ImageWriter::default();
    writer.add_script(script);
    writer.finish().unwrap_or_default()
}

/// The image of each script in its final form. The work is done elsewhere only for those that the cache lacks.
fn optimize(vm: &mut Vm, plan: &Plan, bound: Vec<Script>, cache: &mut Cache) -> Result<(Vec<&'static [u8]>, usize)> {
    let is_wanted = vm.ini_int("opcache.optimization_level") != 0;
    let mut work: Vec<_> = bound.into_iter().map(|script| (cache.key(&[&image_of(&script)]), script)).collect();
    cache.complete(&mut work, plan.jobs, |script| {
        if is_wanted {
            phpr_opt::optimize_script(script);
        }
        image_of(script)
    })
}

fn assemble(vm: &mut Vm, plan: &Plan, sources: &Sources, scripts: &[&[u8]]) -> Result<Vec<u8>> {
    let mut writer = ImageWriter::default();
    for (unit, bytes) in sources.units.values().zip(scripts) {
        let path = &unit.script.main.file;
        let compiled = Image::open(bytes).ok().and_then(|image| image.get(Kind::Script, path));
        writer.add(Kind::Script, path, compiled.ok_or_else(|| format!("{path} is too large"))?);
    }
    sources.files.iter().for_each(|(path, contents)| writer.add(Kind::File, path, &contents[..]));
    sources.links.iter().for_each(|(link, target)| writer.add(Kind::Note, &[LINK_NOTE, link].concat(), &target[..]));
    embedded::describe(vm, plan, &sources.main, &mut writer)?;
    writer.finish().map_err(|error| error.to_string())
}

/// `vm` has the settings that the program is to run with. Remarks and progress go to its error channel.
pub fn build(vm: &mut Vm, plan: &Plan) -> Result {
    // Settings are recorded for the program, and do not limit its builder.
    phpr_engine::value::heap::set_limit(usize::MAX);
    vm.host.set_time_limit(None);
    let mut progress = Progress::new(plan.is_verbose);
    let mut cache = Cache::open(vm, plan);
    let sources = discover::sources(vm, plan, &mut cache, &mut progress)?;

    let linked = Linked::new(vm, &sources);
    for remark in linked.remarks(vm, &sources) {
        vm.host.write_error(format!("{remark}\n").as_bytes());
    }
    progress.finish_pass(vm, "link", format_args!("{linked}"));

    let mut changes = bind::Changes::default();
    let bind = |unit: &Unit| unit.decode().map(|script| bind::bind(vm, &linked, script, &mut changes));
    let bound = sources.units.values().map(bind).collect::<Result<_>>()?;
    progress.finish_pass(vm, "bind", format_args!("{changes}"));

    let (scripts, made) = optimize(vm, plan, bound, &mut cache)?;
    progress.finish_pass(vm, "optimize", format_args!("{made} optimized, {} reused", scripts.len() - made));

    let image = assemble(vm, plan, &sources, &scripts)?;
    if plan.output.canonicalize().is_ok_and(|output| sources.files.contains_key(paths::bytes_of(&output))) {
        return Err(format!("{} is one of the program's own files", plan.output.display()));
    }
    executable::write(&plan.output, &image).map_err(|error| format!("{}: {error}", plan.output.display()))?;
    cache.save();
    let (scripts, files, bytes) = (scripts.len(), sources.files.len(), image.len());
    progress.finish_pass(vm, "write", format_args!("{scripts} scripts, {files} files, {bytes} bytes of image"));
    Ok(())
}
