#pragma once

#include <evener/simt/warp.hpp>

namespace evener::detail {

// When a busy warp next polls for other blocks' work requests, and when it next polls the control flags. Times are in
// cycles, because a dispatch can take from a few hundred to millions.
//
// It lives in shared memory, to leave the registers to the tasks. All lanes call each member, but only the leader
// writes, so act on a time only after a vote.
class alignas(16) PollTimers {
 public:
  // The warps of a block stagger their control polls. None starts with one, so every slice makes progress. If
  // `all_start_busy`, no block will request work soon.
  EVENER_INLINE void start(unsigned control_poll_cycles, bool all_start_busy) {
    const unsigned now = simt::get_cycle_count();
    set(next_work_poll_, now - 1);
    set(next_control_poll_, now + (simt::warp() + 2) * (control_poll_cycles / simt::max_warps));
    set(interval_, all_start_busy ? max_interval : min_interval);
    simt::sync_warp();
  }

  // No time is set more than max_lead_cycles ahead, so the comparison stays valid when the clock wraps. On the CPU each
  // lane has a clock of its own, and only the leader's counts.
  EVENER_INLINE static bool is_due(unsigned time, unsigned now) {
    return (simt::on_gpu || simt::is_leader()) && time - now > max_lead_cycles;
  }

  EVENER_INLINE unsigned get_next_work_poll_time() const { return next_work_poll_.load(); }
  EVENER_INLINE unsigned get_next_control_poll_time() const { return next_control_poll_.load(); }
  EVENER_INLINE unsigned get_earliest_poll_time() const {
    const unsigned work_time = get_next_work_poll_time(), control_time = get_next_control_poll_time();
    return static_cast<int>(work_time - control_time) < 0 ? work_time : control_time;
  }

  EVENER_INLINE bool has_backed_off() const { return interval_.load() == max_interval; }

  EVENER_INLINE void record_control_poll(unsigned control_poll_cycles) {
    const unsigned now = simt::get_cycle_count();
    set(next_control_poll_, now + control_poll_cycles);
    // Otherwise a long-overdue poll time would wrap around.
    if (is_due(get_next_work_poll_time(), now)) set(next_work_poll_, now - 1);
  }

  // Polls are frequent while they lead to transfers, and otherwise back off exponentially.
  EVENER_INLINE void record_work_poll(bool has_sent_work) {
    const unsigned interval = has_sent_work ? min_interval : interval_.load();
    set(next_work_poll_, simt::get_cycle_count() + interval);
    set(interval_, simt::min(2 * interval, max_interval));
  }

  // Both timers stop while the warp waits for work, so that it starts on its tasks as soon as it wakes.
  EVENER_INLINE void suspend() { set(suspension_time_, simt::get_cycle_count()); }

  EVENER_INLINE void resume() {
    const unsigned wait_cycles = simt::get_cycle_count() - suspension_time_.load();
    const unsigned work_time = get_next_work_poll_time(), control_time = get_next_control_poll_time();
    set(next_work_poll_, work_time + wait_cycles);
    set(next_control_poll_, control_time + wait_cycles);
    set(interval_, max_interval);
  }

 private:
  // A shorter interval spends more time polling, and makes warps pass on small amounts of work that they just received.
  static constexpr unsigned max_interval = 48 << 10;
  static constexpr unsigned min_interval = 512, max_lead_cycles = 1U << 20;

  EVENER_INLINE static void set(simt::SharedAtomic<unsigned>& word, unsigned value) {
    if (simt::is_leader()) word.store(value);
  }

  simt::SharedAtomic<unsigned> next_work_poll_, next_control_poll_, interval_, suspension_time_;
};

}  // namespace evener::detail
