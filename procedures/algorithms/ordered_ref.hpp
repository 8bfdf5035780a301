// The device's view of an ordered range: the values that its tasks publish, and the order in which they start.
#pragma once

#include <evener/simt/atomic_pair.hpp>

namespace evener {

inline constexpr unsigned max_ordered_count = 1U << 30;

namespace detail {

// What a task of an OrderedRange<void> publishes.
struct NoValue {};

template <class T>
using published_value_of = std::conditional_t<std::is_void_v<T>, NoValue, T>;

// One index's value. Each word carries a tag with the generation that wrote it, so the value is its own flag, and
// nothing is reset between generations.
template <class T>
class OrderedCell {
  using Words = simt::Words<published_value_of<T>>;

 public:
  static constexpr unsigned missing_flag = 1U << 31;  // in a tag: the task has ended without a value

  struct Contents {
    unsigned tag;  // 0 if the words have different tags
    Words words;

    EVENER_INLINE unsigned get_generation() const { return tag & ~missing_flag; }
  };

  // Call release_fence() first to publish earlier writes too.
  EVENER_INLINE void store(unsigned tag, const Words& words) {
    const auto get_tagged = [&](unsigned i) { return std::uint64_t{tag} << 32 | words[i]; };
    EVENER_UNROLL
    for (unsigned i = 0; i < Words::extent; i += words_per_access) {
      if constexpr (words_per_access == 2) {
        simt::store_pair(&tagged_words_[i], {get_tagged(i), get_tagged(i + 1)});
      } else {
        tagged_words_[i].template store<simt::fenced_order>(get_tagged(i));
      }
    }
  }

  EVENER_INLINE Contents load() const {
    Contents contents{};
    const auto add_word = [&](unsigned i, std::uint64_t tagged) {
      const auto tag = static_cast<unsigned>(tagged >> 32);
      contents.tag = i == 0 || tag == contents.tag ? tag : 0;
      contents.words[i] = static_cast<simt::Word>(tagged);
    };
    EVENER_UNROLL
    for (unsigned i = 0; i < Words::extent; i += words_per_access) {
      if constexpr (words_per_access == 2) {
        const simt::WordPair pair = simt::load_pair(&tagged_words_[i]);
        add_word(i, pair[0]);
        add_word(i + 1, pair[1]);
      } else {
        add_word(i, tagged_words_[i].template load<simt::fenced_order>());
      }
    }
    return contents;
  }

  EVENER_INLINE void clear() {
    for (auto& word : tagged_words_) word.store(0);
  }

 private:
  static constexpr unsigned words_per_access = Words::extent % 2 == 0 ? 2 : 1;

  alignas(8 * words_per_access) simt::Array<simt::GlobalAtomic<std::uint64_t>, Words::extent> tagged_words_;
};

// A task's position among those of its generation, in the order in which they started. Each start of a range is a new
// generation.
struct Ticket {
  static constexpr unsigned number_bits = 40, max_generation = (1U << (64 - number_bits)) - 1;

  std::uint64_t bits;

  EVENER_HOST_DEVICE static Ticket create(unsigned generation, std::uint64_t number) {
    return {std::uint64_t{generation} << number_bits | number};
  }

  EVENER_INLINE unsigned get_generation() const { return static_cast<unsigned>(bits >> number_bits); }
  EVENER_INLINE std::uint64_t get_number() const { return bits % (std::uint64_t{1} << number_bits); }
};

// Hands out the tickets of a range. In global memory; the zero-initialized state is that of a range that has never
// started. Any lane may call any member.
struct TicketDispenser {
  // While one thread starts a generation, every ticket that others draw is invalid.
  static constexpr std::uint64_t closed_number = std::uint64_t{1} << (Ticket::number_bits - 1);

  alignas(128) simt::GlobalAtomic<std::uint64_t> next_ticket;
  simt::GlobalAtomic<std::uint64_t> ticket_count;                 // of the current generation
  alignas(128) simt::GlobalAtomic<std::uint64_t> finished_count;  // of its tasks with a valid ticket

  // Returns the next generation, or 0 if a task of the current one is running. Call open() after a success. A run that
  // ends early drops tasks, but only those without a ticket.
  EVENER_INLINE unsigned try_close() {
    const Ticket ticket{next_ticket.load()};
    const std::uint64_t started_count = simt::min(ticket.get_number(), ticket_count.load());
    if (ticket.get_number() >= closed_number || finished_count.load() != started_count ||
        next_ticket.compare_exchange(ticket.bits, closed_number) != ticket.bits)
      return 0;
    finished_count.subtract(started_count);
    return ticket.get_generation() % Ticket::max_generation + 1;
  }

  EVENER_INLINE void open(unsigned generation, std::uint64_t count) {
    ticket_count.store(count);
    next_ticket.store(Ticket::create(generation, 0).bits);
  }
};

// Up to a warp's worth of consecutive positions of one level of a plan.
struct alignas(16) PlanBatch {
  static constexpr unsigned no_gate = ~0U;

  unsigned first_position, size;
  unsigned gate;  // an index of a much earlier level, for which these tasks wait before they start
};

}  // namespace detail

// The device reference to an evener::Plan. The default one is ascending order.
struct PlanRef {
  // The batches, then the index at each position, and then the position of each index.
  const detail::PlanBatch* batches = nullptr;
  unsigned batch_count = 0;
  unsigned size = 0;

  EVENER_HOST_DEVICE const unsigned* get_order() const {
    return reinterpret_cast<const unsigned*>(batches + batch_count);
  }
  EVENER_HOST_DEVICE const unsigned* get_positions() const { return get_order() + size; }
};

// The device reference to an evener::OrderedRange<T>.
template <class T>
struct OrderedRef {
  detail::TicketDispenser* dispenser = nullptr;  // The cells follow it.
  PlanRef plan{};

  [[nodiscard]] EVENER_HOST_DEVICE unsigned size() const { return plan.size; }

  // Under a plan, tasks of one thread are padded to whole batches, so that no lane waits for another of its warp.
  EVENER_INLINE std::uint64_t get_ticket_count(unsigned threads) const {
    return threads == 1 && plan.batches != nullptr ? std::uint64_t{plan.batch_count} * simt::warp_size : size();
  }

  EVENER_HOST_DEVICE detail::OrderedCell<T>* get_cells() const {
    return reinterpret_cast<detail::OrderedCell<T>*>(dispenser + 1);
  }
};

}  // namespace evener
