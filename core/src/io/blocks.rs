//! Reading a large file in blocks: the next ones are read and the last ones merged while these are
//! parsed. Blocks depend on the file alone, so the result is the same for any thread count.

use crate::base::{Progress, Result, limits};
use rayon::prelude::*;
use std::io::Read;

/// Small enough that a block and what is made of it stay in a core's own cache.
const BLOCK_BYTES: usize = 400_000;

pub(super) struct Blocks<'a, R, C> {
    reader: R,
    /// Where in some bytes the last whole record ends, if one does.
    cut: C,
    carried: Vec<u8>,
    consumed: u64,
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

    /// Fills `block`, which may hold anything. It is empty afterwards if the file has ended.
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

    fn fill_wave(&mut self, wave: &mut Vec<Vec<u8>>) -> Result<()> {
        wave.resize((4 * rayon::current_num_threads()).min(32), Vec::new());
        for index in 0..wave.len() {
            self.fill(&mut wave[index])?;
            if wave[index].is_empty() {
                wave.truncate(index);
                break;
            }
        }
        Ok(())
    }

    /// `merge` gets the parsed blocks in file order.
    pub fn process<T: Send>(
        mut self,
        parse: impl Fn(&[u8]) -> T + Sync,
        mut merge: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        let (mut current, mut upcoming, mut parsed) = (Vec::new(), Vec::new(), Vec::new());
        self.fill_wave(&mut current)?;
        while !current.is_empty() || !parsed.is_empty() {
            let (merged, (read, newly_parsed)) = rayon::join(
                || parsed.drain(..).try_for_each(&mut merge),
                || {
                    rayon::join(
                        || self.fill_wave(&mut upcoming),
                        || {
                            current
                                .par_iter()
                                .with_max_len(1)
                                .map(|block| parse(block))
                                .collect()
                        },
                    )
                },
            );
            merged.and(read)?;
            parsed = newly_parsed;
            std::mem::swap(&mut current, &mut upcoming);
        }
        Ok(())
    }
}
