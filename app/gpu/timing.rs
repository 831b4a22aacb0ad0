//! Measures how fast this adapter draws, off the UI thread, to set a moving camera's triangle
//! budget.

use super::Drawn;
use meshloupe_core::base::lock;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// A frame of a moving camera should take this long, which gives about 60 a second.
const FRAME_TIME: Duration = Duration::from_millis(16);
/// A frame with fewer triangles says nothing about their cost.
const TIMED_TRIANGLES: usize = 4_000;
/// After a frame too light to be timed, the next may have this many times its triangles.
const UNTIMED_GROWTH: usize = 4;

/// What is known of the latest frames. Clones share one record.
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
    /// Sending `None` ends the thread.
    frames: Sender<Option<Submitted>>,
    thread: Option<JoinHandle<()>>,
}

impl Drop for Timer {
    /// Ends the thread and waits for it. It holds the device, and the driver crashes if the device is released
    /// while the process exits.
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
        let device = device.clone();
        let shared = record.clone();
        let thread = std::thread::spawn(move || time_frames(&frames, &device, &shared));
        Self {
            record,
            timer: Some(Arc::new(Timer {
                frames: to_timer,
                thread: Some(thread),
            })),
            is_software: adapter.get_info().device_type == wgpu::DeviceType::Cpu,
        }
    }

    /// Notes a frame that was submitted `at` that time, and has it timed if that tells anything.
    pub(super) fn record(&self, drawn: Drawn, submission: wgpu::SubmissionIndex, at: Instant) {
        let mut record = lock(&self.record);
        record.last = drawn;
        // A software driver never refines a moving camera's frames, so a refined one says nothing about their cost.
        if self.is_software && drawn.is_refined && record.triangle_budget.is_some() {
            return;
        }
        let triangles = drawn.triangles;
        if let Some(timer) = &self.timer
            && triangles > TIMED_TRIANGLES
        {
            _ = timer.frames.send(Some(Submitted {
                triangles,
                submission,
                at,
            }));
        } else {
            // A frame too light to be timed says only that some more will fit.
            record.triangle_budget = Some(UNTIMED_GROWTH * triangles.max(TIMED_TRIANGLES / 2));
        }
    }

    pub fn last(&self) -> Drawn {
        lock(&self.record).last
    }

    pub fn is_software(&self) -> bool {
        self.is_software
    }

    /// Returns how many triangles fit a frame, going by the last one that was timed.
    pub fn triangle_budget(&self) -> Option<usize> {
        lock(&self.record).triangle_budget
    }
}

/// Waits for the GPU to finish each frame, and sets the budget by how long that took.
fn time_frames(
    frames: &Receiver<Option<Submitted>>,
    device: &wgpu::Device,
    record: &Mutex<TimingRecord>,
) {
    let mut free_since = Instant::now();
    while let Ok(Some(frame)) = frames.recv() {
        let wait = wgpu::PollType::Wait {
            submission_index: Some(frame.submission),
            timeout: None,
        };
        if device.poll(wait).is_ok() {
            // Time spent queued behind the frame before is not this one's.
            let took = frame.at.max(free_since).elapsed();
            let budget = frame.triangles as f64 * FRAME_TIME.div_duration_f64(took);
            lock(record).triangle_budget = Some(budget as usize);
        }
        free_since = Instant::now();
    }
}
