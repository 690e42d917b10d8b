//! The combinations of options that a benchmark times.

use farside::{Error, Filter, InstructionSet, Result, Settings};
use itertools::{Itertools, iproduct};

use super::baseline::Baseline;
use super::results::Setup;
use crate::cli::BenchArgs;
use crate::size::Size;

pub struct Point {
    pub settings: Settings,
    pub size: Size,
    pub threads: usize,
    pub instructions: InstructionSet,
}

/// Every combination of the lists, with later options varying faster. An option that the command line leaves out has
/// the values that the baseline has, or else its default.
pub fn points(args: &BenchArgs, baseline: Option<&Baseline>) -> Result<Vec<Point>> {
    let saved: Vec<&Setup> = baseline.iter().flat_map(|baseline| baseline.setups()).collect();
    let (frame, usual) = (&args.frame, Settings::default());
    let filter = |setup: &Setup| Filter::ALL.into_iter().find(|filter| filter.name() == setup.filter);
    if let Some(unknown) =
        saved.iter().find(|setup| filter(setup).is_none() || setup.size.parse().ok().is_none_or(Size::is_poster))
    {
        return Err(Error::new(format!(
            "the baseline has a run that farside cannot make: {}",
            unknown.words().join(", ")
        )));
    }
    // Another machine may lack the baseline's instructions. The run then matches none, and says so.
    let instructions = |setup: &Setup| InstructionSet::available().into_iter().find(|set| set.name() == setup.simd);
    let threads: Vec<usize> = args.level.threads.iter().map(|&threads| threads as usize).collect();

    let sizes = values(&frame.size, &saved, |setup| setup.size.parse().ok(), Size::LARGE);
    let threads = values(
        &threads,
        &saved,
        |setup| Some(setup.threads.clamp(1, crate::cli::THREADS as usize)),
        rayon::current_num_threads(),
    );
    let instructions = values(&frame.simd, &saved, instructions, InstructionSet::default());
    let engines = values(&frame.engine, &saved, |setup| Some(setup.engine), usual.engine);
    let samples = values(&frame.samples, &saved, |setup| Some(setup.samples), usual.samples);
    let filters = values(&frame.filter, &saved, filter, usual.filter);
    let orders = values(&frame.splits, &saved, |setup| Some(setup.splits), usual.splits);
    let trims = values(&frame.trim, &saved, |setup| Some(setup.trim), usual.trim);
    let portals = values(&frame.portals, &saved, |setup| Some(setup.portals), usual.portals);
    let sort = values(frame.sort.as_slice(), &saved, |setup| Some(setup.sort), usual.sort)[0];
    let light = values(frame.light.as_slice(), &saved, |setup| Some(setup.light), usual.light)[0];
    let mirrors = values(
        frame.mirrors.map(|mirrors| mirrors as usize).as_slice(),
        &saved,
        |setup| Some(setup.mirrors),
        usual.mirrors,
    )[0];

    let unswept = Settings { sort, light, mirrors, background: frame.background_colour(), ..usual };
    let settings = iproduct!(engines, samples, filters, orders, trims, portals)
        .map(|(engine, samples, filter, splits, trim, portals)| Settings {
            engine,
            samples,
            filter,
            splits,
            trim,
            portals,
            ..unswept
        })
        .collect_vec();
    let point = |(size, threads, instructions, settings)| Point { settings, size, threads, instructions };
    Ok(iproduct!(sizes, threads, instructions, settings).map(point).collect())
}

fn values<T: Copy + PartialEq>(given: &[T], saved: &[&Setup], of: impl Fn(&Setup) -> Option<T>, usual: T) -> Vec<T> {
    let mut from_baseline = Vec::new();
    for value in saved.iter().filter_map(|setup| of(setup)) {
        if !from_baseline.contains(&value) {
            from_baseline.push(value);
        }
    }
    [given.to_vec(), from_baseline].into_iter().find(|values| !values.is_empty()).unwrap_or(vec![usual])
}
