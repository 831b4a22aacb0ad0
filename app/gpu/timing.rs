//! How fast this adapter draws, measured off the UI thread.

use super::Drawn;
use meshloupe_core::base::lock;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// What a frame of a moving camera should take.
const FRAME_TIME: Duration = Duration::from_millis(16);
/// A frame with fewer triangles says nothing about their cost.
const TIMED_TRIANGLES: usize = 4_000;
/// Clones share one record.
#[derive(Clone, Default)]
pub struct FrameTiming {
    record: Arc<Mutex<TimingRecord>>,
    timer: Option<Arc<Timer>>,
    is_software: bool,
}

#[derive(Default)]
struct TimingRecord {
    last: Drawn,
    triangle_budget: Option<usize>,
}

struct Submitted {
    triangles: usize,
    submission: wgpu::SubmissionIndex,
    at: Instant,
}

struct Timer {
    /// `None` ends the thread.
    frames: Sender<Option<Submitted>>,
    thread: Option<JoinHandle<()>>,
}

impl Drop for Timer {
    /// The thread holds the device, and the driver crashes if that is released while the process exits.
    fn drop(&mut self) {
        _ = self.frames.send(None);
        _ = self.thread.take().map(JoinHandle::join);
    }
}

impl FrameTiming {
    /// Starts the thread that waits for the GPU. It ends with the last clone.
    pub fn new(adapter: &wgpu::Adapter, device: &wgpu::Device) -> Self {
        let (to_timer, frames) = channel();
        let record = Arc::<Mutex<TimingRecord>>::default();
        let (device, shared) = (device.clone(), record.clone());
        let thread = std::thread::spawn(move || {
            let mut free_since = Instant::now();
            for Submitted {
                triangles,
                submission,
                at,
            } in frames.into_iter().map_while(|frame| frame)
            {
                if device
                    .poll(wgpu::PollType::Wait {
                        submission_index: Some(submission),
                        timeout: None,
                    })
                    .is_ok()
                {
                    // Time spent queued behind the frame before is not this one's.
                    let took = at.max(free_since).elapsed();
                    lock(&shared).triangle_budget =
                        Some((triangles as f64 * FRAME_TIME.div_duration_f64(took)) as usize);
                }
                free_since = Instant::now();
            }
        });
        Self {
            record,
            timer: Some(Arc::new(Timer {
                frames: to_timer,
                thread: Some(thread),
            })),
            is_software: adapter.get_info().device_type == wgpu::DeviceType::Cpu,
        }
    }

    pub(super) fn record(&self, drawn: Drawn, submission: wgpu::SubmissionIndex, at: Instant) {
        let mut record = lock(&self.record);
        record.last = drawn;
        match &self.timer {
            // A moving camera's frames are not refined there, so this one says nothing about them.
            Some(_) if self.is_software && drawn.is_refined && record.triangle_budget.is_some() => {
            }
            Some(timer) if drawn.triangles > TIMED_TRIANGLES => {
                _ = timer.frames.send(Some(Submitted {
                    triangles: drawn.triangles,
                    submission,
                    at,
                }))
            }
            // A frame too light to be timed says only that some more will fit.
            _ => record.triangle_budget = Some(4 * drawn.triangles.max(TIMED_TRIANGLES / 2)),
        }
    }

    pub fn last(&self) -> Drawn {
        lock(&self.record).last
    }

    pub fn is_software(&self) -> bool {
        self.is_software
    }

    /// How many triangles fit a frame, going by the last one that was timed.
    pub fn triangle_budget(&self) -> Option<usize> {
        lock(&self.record).triangle_budget
    }
}
