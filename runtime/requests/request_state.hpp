// What a service keeps for each request slot: a RequestState on the device, and a CompletionRecord on the host.
#pragma once

#include <evener/procedures/shared_result.hpp>

namespace evener::detail {

inline constexpr std::uint64_t request_cancelled = 1;

// A request's response, in mapped host memory. Each word is tagged with the request's sequence number, because a flag
// written after all the words had arrived would cost another round trip.
template <class Value>
class CompletionRecord {
 public:
  struct Contents {
    Value value;
    std::uint64_t failure;  // 0, request_cancelled, or (procedure index + 1) << 32 | code
  };

  EVENER_INLINE void send(unsigned sequence_number, const Contents& contents) {
    const simt::Words<Contents> words = simt::to_words(contents);
    // Pairs with the acquire loads in receive().
    tagged_words_[0].template store<simt::Order::release>(std::uint64_t{sequence_number} << 32 | words[0]);
    EVENER_UNROLL
    for (unsigned i = 1; i < words.size(); ++i) tagged_words_[i].store(std::uint64_t{sequence_number} << 32 | words[i]);
  }

  bool may_be_complete(unsigned sequence_number) const {
    return tagged_words_[tagged_words_.size() - 1].load() >> 32 == sequence_number;
  }

  std::optional<Contents> receive(unsigned sequence_number) const {
    simt::Words<Contents> words;
    for (unsigned i = 0; i < words.size(); ++i) {
      const std::uint64_t tagged = tagged_words_[i].template load<simt::Order::acquire>();
      if (tagged >> 32 != sequence_number) return {};
      words[i] = static_cast<simt::Word>(tagged);
    }
    return simt::from_words<Contents>(words.data());
  }

 private:
  simt::Array<simt::Atomic<std::uint64_t, simt::Space::mapped>, simt::Words<Contents>::extent> tagged_words_;
};

// What the tasks of one request share, in global memory. The request completes when no reference to it remains. A task
// holds one for each of its warps.
template <ResultKind Result>
class RequestState {
  using Value = typename Result::Value;

 public:
  EVENER_INLINE void initialize(unsigned sequence_number, unsigned reference_count) {
    result_.reset();
    reference_count_.get_nonatomic() = reference_count;
    failure_.get_nonatomic() = 0;
    sequence_number_ = sequence_number;
  }

  EVENER_INLINE void record_failure(unsigned procedure, int code) {
    failure_.exchange(std::uint64_t{procedure + 1} << 32 | static_cast<unsigned>(code));
  }

  // It may arrive before its request is initialized, or after the slot has been reused, so the newest number is kept.
  EVENER_INLINE void cancel(unsigned sequence_number) {
    for (unsigned current = cancelled_number_.load();
         current != sequence_number && (current == 0 || static_cast<int>(sequence_number - current) > 0);)
      current = cancelled_number_.compare_exchange(current, sequence_number);
  }

  // Whether the request's remaining tasks are to be dropped.
  EVENER_INLINE bool is_dropped() const { return get_failure() != 0; }

  EVENER_INLINE void add_result(const Value& value) { result_.add(value); }

  // The caller must hold a reference, which orders this before the last release.
  EVENER_INLINE void add_references(std::uint64_t count) { reference_count_.add(count); }

  // Returns the previous number of references.
  EVENER_INLINE std::uint64_t release_references(std::uint64_t count, CompletionRecord<Value>& completion_record) {
    const std::uint64_t previous_count = reference_count_.fetch_sub<simt::Order::acq_rel>(count);
    if (previous_count == count) completion_record.send(sequence_number_, {result_.value(), get_failure()});
    return previous_count;
  }

 private:
  EVENER_INLINE std::uint64_t get_failure() const {
    const std::uint64_t failure = failure_.load();
    const bool is_cancelled = cancelled_number_.load() == sequence_number_;
    return failure == 0 && is_cancelled ? request_cancelled : failure;
  }

  SharedResult<Result> result_;
  simt::GlobalAtomic<std::uint64_t> reference_count_;
  simt::GlobalAtomic<std::uint64_t> failure_;
  simt::GlobalAtomic<unsigned> cancelled_number_;  // 0 is no request's sequence number
  unsigned sequence_number_;
};

template <ResultKind Result>
struct RequestSlots {
  RequestState<Result>* request_states;
  CompletionRecord<typename Result::Value>* completion_records;
  simt::GlobalAtomic<unsigned>* open_count;  // of requests that have been admitted, and have not completed
  unsigned background_slot_count;            // the slots of urgent requests follow these

  EVENER_INLINE std::uint64_t release_references(unsigned slot, std::uint64_t count) const {
    const std::uint64_t previous_count = request_states[slot].release_references(count, completion_records[slot]);
    if (previous_count == count) open_count->fetch_sub(1);
    return previous_count;
  }
};

}  // namespace evener::detail
