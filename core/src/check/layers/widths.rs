//! How the length of a run of strips is distributed over widths, which tells a wall from a tip.

use super::feature::LayerContext;
use super::strips::Strip;

/// A strip's width is sampled at these fractions of its length.
const WIDTH_SAMPLES: [f64; 5] = [0.1, 0.3, 0.5, 0.7, 0.9];
/// The quantiles that give the width of a run's narrowest tenth and of its widest tenth.
const TAPER_QUANTILES: [f64; 2] = [0.09, 0.91];
/// A run keeps its width if its narrowest tenth is at least this fraction as wide as its widest tenth.
/// A straight wedge has 0.11.
const MIN_TAPER_FRACTION: f64 = 0.35;
/// A run also keeps its width if half its length is within this fraction of its median width. A straight wedge has only
/// a fifth of its length there.
const PLATEAU_FRACTION: f64 = 0.2;
/// The samples are counted into this many bins, so that a quantile needs only those of one bin sorted.
const BINS: usize = 256;

/// The widths of one run, in all its layers together.
pub struct Widths {
    stretches: Vec<Stretch>,
    bins_per_mm: f64,
    /// The length that the samples of each bin stand for.
    length_by_bin: [f64; BINS],
    pub total_length_mm: f64,
    /// How much of that length is in pins.
    pub pin_length_mm: f64,
}

/// The widths at the ends of one strip, and its length in all the layers of its slab.
struct Stretch {
    widths: [f64; 2],
    length_mm: f64,
}

#[derive(Clone, Copy)]
struct Sample {
    width_mm: f64,
    /// The length that it stands for.
    length_mm: f64,
}

impl Stretch {
    #[inline]
    fn samples(&self) -> [Sample; WIDTH_SAMPLES.len()] {
        let [from, to] = self.widths;
        WIDTH_SAMPLES.map(|fraction| Sample {
            width_mm: from + (to - from) * fraction,
            length_mm: self.length_mm / WIDTH_SAMPLES.len() as f64,
        })
    }
}

impl Widths {
    /// Takes some strips with their slabs.
    pub fn of(context: &LayerContext, strips: &[(usize, &Strip)]) -> Self {
        let mut widths = Self {
            stretches: Vec::with_capacity(strips.len()),
            bins_per_mm: BINS as f64 / context.line_mm(),
            length_by_bin: [0.0; BINS],
            total_length_mm: 0.0,
            pin_length_mm: 0.0,
        };
        for &(slab, strip) in strips {
            let stretch = Stretch {
                widths: strip.widths,
                length_mm: strip.length() * context.stack.slabs[slab].layers.len() as f64,
            };
            for sample in stretch.samples() {
                widths.length_by_bin[widths.bin_of(sample)] += sample.length_mm;
            }
            widths.total_length_mm += stretch.length_mm;
            if strip.is_pin {
                widths.pin_length_mm += stretch.length_mm;
            }
            widths.stretches.push(stretch);
        }
        widths
    }

    #[inline]
    fn bin_of(&self, sample: Sample) -> usize {
        ((sample.width_mm * self.bins_per_mm) as u32 as usize).min(BINS - 1)
    }

    fn samples_where(&self, passes: impl Fn(Sample) -> bool) -> Vec<Sample> {
        let mut samples = Vec::new();
        for stretch in &self.stretches {
            samples.extend(
                stretch
                    .samples()
                    .into_iter()
                    .filter(|&sample| passes(sample)),
            );
        }
        samples
    }

    /// Returns the width that this fraction of the length is no wider than.
    fn quantile(&self, fraction: f64) -> f64 {
        let mut remaining_mm = fraction * self.total_length_mm;
        let mut bin = 0;
        while bin < BINS - 1 && self.length_by_bin[bin] < remaining_mm {
            remaining_mm -= self.length_by_bin[bin];
            bin += 1;
        }
        let mut samples = self.samples_where(|sample| self.bin_of(sample) == bin);
        samples.sort_unstable_by(|a, b| a.width_mm.total_cmp(&b.width_mm));
        let mut width_mm = 0.0;
        for sample in samples {
            width_mm = sample.width_mm;
            remaining_mm -= sample.length_mm;
            if remaining_mm <= 0.0 {
                break;
            }
        }
        width_mm
    }

    /// Returns the median width, or `None` if the run narrows away to nothing, as a tip does.
    pub fn median_if_even(&self) -> Option<f64> {
        let median = self.quantile(0.5);
        let is_on_plateau =
            |sample: &Sample| (sample.width_mm - median).abs() <= PLATEAU_FRACTION * median;
        let samples = self.stretches.iter().flat_map(Stretch::samples);
        let plateau_mm: f64 = samples
            .filter(is_on_plateau)
            .map(|sample| sample.length_mm)
            .sum();
        if plateau_mm >= self.total_length_mm / 2.0 {
            return Some(median);
        }
        let [narrow, wide] = TAPER_QUANTILES.map(|fraction| self.quantile(fraction));
        (narrow >= MIN_TAPER_FRACTION * wide).then_some(median)
    }
}
