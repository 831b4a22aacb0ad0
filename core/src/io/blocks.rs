//! Reads a large file in blocks, which are parsed in parallel.
//!
//! Blocks move in waves of several at a time. While one wave is parsed, the next is read and the
//! previous one is merged. Where a block ends depends on the file alone, so the result is the same
//! for any number of threads.

use crate::base::{Progress, Result, limits};
use rayon::prelude::*;
use std::io::Read;

/// The usual size of a block. A block and what is parsed from it then stay in one core's cache.
const BLOCK_BYTES: usize = 400_000;
/// A wave has several blocks for each thread, so that a slow block leaves no thread idle.
const BLOCKS_PER_THREAD: usize = 4;
/// The cap on a wave's blocks, which bounds the memory on a machine with many threads.
const MAX_WAVE_BLOCKS: usize = 32;

/// The reason why a block of text could not be parsed to its end.
pub(super) enum Fault {
    /// The text is wrong in the way that the message says.
    Invalid(String),
    /// The bytes end in the middle of a record.
    CutShort,
}

/// A fault and its place. Only the merge knows where a block starts, so it makes the error.
pub(super) struct BlockProblem {
    /// The line within the block, counted from zero.
    pub line: usize,
    pub fault: Fault,
}

/// A stream that is cut into blocks of whole records.
pub(super) struct Blocks<'a, R, C> {
    reader: R,
    /// This function returns where the last whole record in some bytes ends, if one does.
    cut: C,
    /// The bytes that were read beyond the last block's end, with which the next one starts.
    carried: Vec<u8>,
    /// The number of bytes in the blocks so far.
    consumed: u64,
    /// The length of the file in bytes, which is used only for progress.
    length: u64,
    progress: &'a Progress,
}

impl<'a, R: Read + Send, C: Fn(&[u8]) -> Option<usize> + Send> Blocks<'a, R, C> {
    pub fn new(reader: R, length: u64, progress: &'a Progress, cut: C) -> Self {
        Self {
            reader,
            cut,
            carried: Vec::new(),
            consumed: 0,
            length,
            progress,
        }
    }

    /// Replaces the contents of `block` with the next block, or empties it if the file has ended.
    fn fill(&mut self, block: &mut Vec<u8>) -> Result<()> {
        let mut filled = self.carried.len();
        block.resize(filled + BLOCK_BYTES, 0);
        block[..filled].copy_from_slice(&self.carried);
        self.carried.clear();
        let end = loop {
            let read = self.reader.read(&mut block[filled..])?;
            filled += read;
            if read == 0 {
                break filled;
            }
            if filled == block.len() {
                if let Some(end) = (self.cut)(block) {
                    break end;
                }
                // One record is longer than the block, so the block must grow.
                limits::STATEMENT_BYTES.check(filled)?;
                block.resize(2 * filled, 0);
            }
        };
        self.carried.extend_from_slice(&block[end..filled]);
        block.truncate(end);
        self.consumed += end as u64;
        self.progress
            .advance(self.consumed as f64 / self.length as f64)
    }

    /// Fills `wave` with the next blocks, reusing its memory. It has fewer at the end of the file.
    fn fill_wave(&mut self, wave: &mut Vec<Vec<u8>>) -> Result<()> {
        let blocks = (BLOCKS_PER_THREAD * rayon::current_num_threads()).min(MAX_WAVE_BLOCKS);
        wave.resize(blocks, Vec::new());
        for index in 0..wave.len() {
            self.fill(&mut wave[index])?;
            if wave[index].is_empty() {
                wave.truncate(index);
                break;
            }
        }
        Ok(())
    }

    /// Parses every block in parallel, and gives the results to `merge` in the order of the file.
    pub fn process<T: Send>(
        mut self,
        parse: impl Fn(&[u8]) -> T + Sync,
        mut merge: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        let mut current = Vec::new();
        let mut upcoming = Vec::new();
        let mut parsed = Vec::new();
        self.fill_wave(&mut current)?;
        while !current.is_empty() || !parsed.is_empty() {
            let merge_previous = || parsed.drain(..).try_for_each(&mut merge);
            let read_upcoming = || self.fill_wave(&mut upcoming);
            let parse_current = || parse_wave(&current, &parse);
            let (merged, (read, newly_parsed)) =
                rayon::join(merge_previous, || rayon::join(read_upcoming, parse_current));
            merged?;
            read?;
            parsed = newly_parsed;
            std::mem::swap(&mut current, &mut upcoming);
        }
        Ok(())
    }
}

fn parse_wave<T: Send>(wave: &[Vec<u8>], parse: &(impl Fn(&[u8]) -> T + Sync)) -> Vec<T> {
    wave.par_iter()
        .with_max_len(1)
        .map(|block| parse(block))
        .collect()
}
