// The state that blocks share: work requests, mailboxes, the termination counter, and the stop and pause flags.
#pragma once

#include <evener/procedures/stop_info.hpp>
#include <evener/procedures/task_thread_group.hpp>
#include <evener/runtime/balancing/termination_detector.hpp>
#include <evener/runtime/policies/concepts.hpp>

namespace evener::detail {

inline constexpr unsigned max_blocks = 1024;
inline constexpr unsigned no_block = ~0U;

template <class T>
struct alignas(128) CacheAligned {
  simt::GlobalAtomic<T> word;
};

struct WorkRequest {
  unsigned block;           // A block that requests work, or no_block.
  bool has_idle_scheduler;  // It has an idle warp scheduler, not just an idle warp.
};

// If several apply, the last is reported. After block_yielded, the other blocks continue.
enum class PauseReason : std::uint8_t { none, block_yielded, requested, budget_exhausted };
enum class ExitRole : std::uint8_t { not_last, last_of_slice, last_of_run };

// Lives in global memory, and is zeroed between runs. Call members from a single lane, unless noted otherwise.
class GridState {
 public:
  // Returns the index of the next partition of the initial tasks. None is left once the index reaches their count.
  EVENER_INLINE unsigned claim_initial_partition() { return next_partition_.word.fetch_add(1); }

  EVENER_INLINE TerminationDetector& get_termination_detector() { return termination_detector_; }

  // Requests one parcel for this block. The release orders the clearing of its mailbox before the next send_segment().
  EVENER_INLINE void request_work() {
    get_request_word(simt::block()).set_bits<simt::Order::release>(get_request_bit(simt::block()));
  }

  // A hint for find_work_request().
  EVENER_INLINE void set_has_idle_scheduler(bool has_idle_scheduler) {
    const std::uint64_t bit = get_request_bit(simt::block()) << 32;
    if (has_idle_scheduler) {
      get_request_word(simt::block()).set_bits(bit);
    } else {
      get_request_word(simt::block()).keep_bits(~bit);
    }
  }

  // Warp-collective. Each lane reads one word of the request bitmap. `random` keeps senders from all selecting the same
  // block.
  EVENER_INLINE WorkRequest find_work_request(unsigned random) const {
    const std::uint64_t word = load_lane_bitmap_word();
    const auto request_bits = static_cast<std::uint32_t>(word);
    const auto idle_scheduler_bits = static_cast<std::uint32_t>(word >> 32) & request_bits;
    const std::uint32_t candidates = idle_scheduler_bits != 0 ? idle_scheduler_bits : request_bits;
    const std::uint32_t upper_candidates = candidates & ~0U << (random >> 27);
    const unsigned block =
        simt::lowest_bit((upper_candidates != 0 ? upper_candidates : candidates) | 1U << 31) * get_bitmap_word_count() +
        simt::lane();
    const unsigned tie_breaker = (random >> 8) * (2 * simt::lane() + 1) * 0x85ebca6b >> 24;
    // The highest key wins: an idle scheduler, then any request, then the tie breaker. The low bits hold the block
    // index.
    const unsigned key = (idle_scheduler_bits != 0 ? 3U : 1U) << 30 | tie_breaker * max_blocks | block;
    const unsigned best = simt::warp_max(request_bits != 0 ? key : 0);
    return {best != 0 ? best % max_blocks : no_block, best >> 31 != 0};
  }

  // Warp-collective. Each lane gets a part of the bitmap of the other blocks with an idle warp scheduler.
  EVENER_INLINE std::uint32_t load_lane_idle_bits() const {
    const bool has_own_bit = simt::lane() == simt::block() % get_bitmap_word_count();
    return static_cast<std::uint32_t>(load_lane_bitmap_word() >> 32 &
                                      ~(has_own_bit ? get_request_bit(simt::block()) : 0));
  }

  // On success, the caller must call send_segment() for `block` exactly once.
  EVENER_INLINE bool try_claim_request(unsigned block) {
    const std::uint64_t bit = get_request_bit(block);
    return (get_request_word(block).fetch_and<simt::Order::acquire>(~bit) & bit) != 0;  // pairs with request_work()
  }

  // The parcel is empty if the sender could not allocate a segment for it.
  EVENER_INLINE void send_segment(unsigned block, policy::Parcel parcel) {
    termination_detector_.issue_credits(1);
    const std::uint64_t header = parcel.tasks.count << 8 | parcel.stack << 1 | 1;
    mailboxes_[block].word.store<simt::Order::release>(header << 32 |
                                                       parcel.tasks.segment);  // pairs with try_receive_segment()
  }

  // An acquire invalidates the multiprocessor's L1 cache and delays later loads, so a caller may check this first.
  EVENER_INLINE bool has_mail() const { return mailboxes_[simt::block()].word.load() != 0; }

  // Takes the parcel, if any, from this block's mailbox, along with its credit.
  EVENER_INLINE simt::Optional<policy::Parcel> try_receive_segment() {
    const std::uint64_t message = mailboxes_[simt::block()].word.load<simt::Order::acquire>();
    if (message == 0) return {};
    mailboxes_[simt::block()].word.store(0);
    const auto header = static_cast<std::uint32_t>(message >> 32);
    return policy::Parcel{{static_cast<queues::Segment>(message), header >> 8}, header >> 1 & 0x7f};
  }

  // Only the first call has an effect.
  EVENER_INLINE void request_stop(StopInfo stop_info) {
    if (control_flags_.stop_info.try_set(stop_info)) termination_detector_.request_stop();
  }

  EVENER_INLINE bool is_stop_requested() const { return control_flags_.stop_info.is_set(); }

  // The error code is reliable only in the last block to exit.
  EVENER_INLINE StopInfo get_stop_info() const { return control_flags_.stop_info.load(); }

  EVENER_INLINE void request_pause(PauseReason reason) {
    control_flags_.pause_reason.raise_to(static_cast<unsigned>(reason));
  }
  EVENER_INLINE PauseReason get_pause_reason() const {
    return static_cast<PauseReason>(control_flags_.pause_reason.load());
  }

  // Returns the `tick` of the previous call. For each new tick, about one caller gets a different value.
  EVENER_INLINE unsigned advance_clock(unsigned tick) {
    return control_flags_.tick.load() == tick ? tick : control_flags_.tick.exchange(tick);
  }

  // For a launch that resumes a run, and therefore needs every block.
  EVENER_INLINE void register_block_start() { control_flags_.started_count.add(1); }
  EVENER_INLINE bool have_all_blocks_started() const {
    return control_flags_.started_count.load() == simt::get_block_count();
  }

  // The last block to exit acquires the writes of all others.
  EVENER_INLINE ExitRole register_block_exit(bool paused) {
    constexpr unsigned paused_increment = 2 * max_blocks;
    const unsigned increment = 1 + (paused ? paused_increment : 0);
    const unsigned total = exit_count_.word.fetch_add<simt::Order::acq_rel>(increment) + increment;
    if (total % paused_increment != simt::get_block_count()) return ExitRole::not_last;
    return total >= paused_increment ? ExitRole::last_of_slice : ExitRole::last_of_run;
  }

  // Call from the last block of a launch.
  EVENER_INLINE void end_slice() {
    for (auto* counter : {&control_flags_.pause_reason, &control_flags_.started_count, &exit_count_.word})
      counter->store(0);
  }

  // Warp-collective, in the last block. The mailboxes are already empty.
  EVENER_INLINE void reset() {
    request_bitmap_[simt::lane()].word.store(0);
    if (!simt::is_leader()) return;
    termination_detector_.reset();
    next_partition_.word.store(0);
    control_flags_.stop_info.reset();
    end_slice();
  }

 private:
  // Read often and written rarely.
  struct alignas(128) ControlFlags {
    AtomicStopInfo stop_info;
    simt::GlobalAtomic<unsigned> pause_reason, tick, started_count;
  };

  // A power of two, because any other division would be most of a transfer's instructions.
  EVENER_INLINE static unsigned get_bitmap_word_count() { return 1U << get_bitmap_shift(); }
  EVENER_INLINE static unsigned get_bitmap_shift() { return simt::highest_bit((simt::get_block_count() - 1) / 16 | 1); }
  EVENER_INLINE static std::uint64_t get_request_bit(unsigned block) {
    return std::uint64_t{1} << (block >> get_bitmap_shift());
  }
  EVENER_INLINE std::uint64_t load_lane_bitmap_word() const {
    return simt::lane() < get_bitmap_word_count() ? request_bitmap_[simt::lane()].word.load() : 0;
  }
  EVENER_INLINE simt::GlobalAtomic<std::uint64_t>& get_request_word(unsigned block) {
    return request_bitmap_[block & (get_bitmap_word_count() - 1)].word;
  }

  CacheAligned<unsigned> next_partition_;
  TerminationDetector termination_detector_;
  ControlFlags control_flags_;
  CacheAligned<unsigned> exit_count_;
  // Low 32 bits: blocks that request work. High 32 bits: blocks with an idle scheduler.
  simt::Array<CacheAligned<std::uint64_t>, max_blocks / 32> request_bitmap_;
  simt::Array<CacheAligned<std::uint64_t>, max_blocks> mailboxes_;
};

}  // namespace evener::detail
