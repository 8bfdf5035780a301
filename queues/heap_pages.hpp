// The page allocator of a heap. A page either holds blocks of one size class or is part of one large block, and an
// empty page can become either. One word per page holds a tag that says which, and the number of blocks that are
// allocated or reserved.
//
// Pages are interleaved into stripes: page p is in stripe p % stripe_count. A search for free blocks starts in a random
// stripe, at the lowest page that may have some. Searches therefore seldom contend, and small blocks stay at low
// addresses, away from the large blocks.
#pragma once

#include <bit>
#include <evener/simt/warp.hpp>

namespace evener::queues {

// Block sizes are 16, 32, 48, 64, 96, 128, 192... bytes. A multiple of 2^n is rounded up to a multiple of 2^n.
struct SizeClass {
  static constexpr unsigned unit = 16;
  static constexpr unsigned limit = 64;

  unsigned index;

  EVENER_INLINE static SizeClass from_bytes(unsigned bytes) {
    const unsigned last_unit = (bytes - 1) / unit;
    const unsigned shift = simt::highest_bit(last_unit | 2) - 1;
    return {2 * shift + (last_unit >> shift)};
  }

  EVENER_HOST_DEVICE constexpr unsigned get_bytes() const {
    return unit * (index < 2 ? index + 1 : (3 + index % 2) << (index / 2 - 1));
  }
};

struct PageState {
  static constexpr unsigned large_tag = SizeClass::limit;  // marks a page of a large block
  static constexpr unsigned tag_unit = 1U << 24;

  unsigned bits;

  // The tag is meaningless while the count is 0.
  EVENER_HOST_DEVICE constexpr unsigned get_tag() const { return bits / tag_unit; }
  EVENER_HOST_DEVICE constexpr unsigned get_count() const { return bits % tag_unit; }
};

struct HeapShape {
  static constexpr std::size_t min_bytes = std::size_t{1} << 18;  // so that each class can have a page
  static constexpr std::size_t max_bytes = std::size_t{1} << 39;  // so that a page's count cannot overflow

  unsigned page_shift = 0;
  unsigned stripe_shift = 0;
  unsigned pages_per_stripe = 0;

  // More pages would waste less memory on large blocks, but lengthen a search. Fewer pages per stripe would spread the
  // searches further, but leave more pages partly filled: up to one per stripe and size class. With half as many
  // stripes, a full grid that continually allocates and frees is four times slower.
  static HeapShape from_bytes(std::size_t requested_bytes) {
    constexpr std::size_t min_page_bytes = 4096, default_page_count = 16384, min_pages_per_stripe = 64;
    const std::size_t bytes = simt::max(requested_bytes, min_bytes);
    const std::size_t page_bytes = simt::max(min_page_bytes, std::bit_floor(bytes / default_page_count));
    const std::size_t stripe_count =
        std::bit_floor(simt::max<std::size_t>(1, bytes / page_bytes / min_pages_per_stripe));
    return {static_cast<unsigned>(std::countr_zero(page_bytes)), static_cast<unsigned>(std::countr_zero(stripe_count)),
            static_cast<unsigned>(divide_up(bytes, page_bytes * stripe_count))};
  }

  EVENER_HOST_DEVICE constexpr unsigned get_page_bytes() const { return 1U << page_shift; }
  EVENER_HOST_DEVICE constexpr unsigned get_stripe_count() const { return 1U << stripe_shift; }
  EVENER_HOST_DEVICE constexpr unsigned get_page_count() const { return pages_per_stripe << stripe_shift; }
  EVENER_HOST_DEVICE constexpr std::size_t get_bytes() const { return std::size_t{get_page_count()} << page_shift; }
  EVENER_HOST_DEVICE constexpr unsigned get_blocks_per_page(SizeClass size) const {
    return get_page_bytes() / size.get_bytes();
  }
};

// A view of:  | page states, stripe by stripe | run length per page | search hints | next-fit cursor | freed run count
// |
// In the zero-initialized state all pages are empty. Any lane may call any member. Call release() after a release
// fence, and reserve() before an acquire fence.
class HeapPages {
 public:
  using Word = simt::GlobalAtomic<unsigned>;
  static constexpr unsigned no_page = ~0U;

  // `count` blocks reserved in `page`, whose count was `previous_count` before the reservation.
  struct Reservation {
    unsigned page, previous_count, count;
  };

  EVENER_HOST_DEVICE static constexpr unsigned get_word_count(HeapShape shape) {
    return 2 * shape.get_page_count() + shape.get_stripe_count() * SizeClass::limit + 2;
  }

  EVENER_INLINE HeapPages(Word* words, HeapShape shape) : words_(words), shape_(shape) {}

  EVENER_INLINE unsigned get_tag(unsigned page) const { return PageState{get_state(page).load()}.get_tag(); }

  // Reserves up to `requested_count` blocks. The reservation's count is 0 if a search of all pages found no free block.
  EVENER_INLINE Reservation reserve(SizeClass size, unsigned requested_count) const {
    const unsigned stripe = simt::get_clock_hash() >> 16 & (shape_.get_stripe_count() - 1);
    const unsigned first = get_search_hint(stripe, size).load();
    EVENER_NO_UNROLL
    for (unsigned step = first; step != first + shape_.get_page_count(); ++step) {
      const unsigned page = step % shape_.pages_per_stripe << shape_.stripe_shift |
                            (stripe + step / shape_.pages_per_stripe) % shape_.get_stripe_count();
      if (const Reservation reservation = reserve_in_page(page, size, requested_count); reservation.count != 0) {
        if (step != first) get_search_hint(stripe, size).store(step % shape_.get_page_count());
        return reservation;
      }
    }
    return {};
  }

  // Lowers the search hint to this page when a quarter of it becomes free, or all of it. Lowering it sooner would cause
  // a search for every few blocks.
  EVENER_INLINE void release(unsigned page, SizeClass size, unsigned count) const {
    const unsigned previous_count = PageState{get_state(page).fetch_sub<simt::fenced_order>(count)}.get_count();
    const unsigned capacity = shape_.get_blocks_per_page(size);
    if (previous_count - (capacity - capacity / 4) >= count && previous_count != count) return;
    Word& search_hint = get_search_hint(page % shape_.get_stripe_count(), size);
    if (const unsigned index_in_stripe = page >> shape_.stripe_shift; index_in_stripe < search_hint.load())
      search_hint.store(index_in_stripe);
  }

  // Reserves a run of `count` contiguous pages, and returns the first, or no_page. Searches go down from the highest
  // page, and each starts where the previous one would end if it found all its pages empty.
  EVENER_INLINE unsigned reserve_run(unsigned count) const {
    const unsigned start = get_next_fit_cursor().fetch_add(count) % shape_.get_page_count();
    // A search can hit the same few blocks repeatedly as they are freed and allocated again elsewhere, so a failure is
    // final only if no run was freed during the search.
    for (std::uint64_t previous_freed_count = ~std::uint64_t{0};;) {
      if (const unsigned page = search_run(start, count); page != no_page) return page;
      const unsigned freed_count = get_freed_run_count().fetch_add<simt::Order::acquire>(0);  // pairs with unclaim()
      if (freed_count == previous_freed_count) return no_page;
      previous_freed_count = freed_count;
    }
  }

  // Returns false if no run starts at `page`.
  EVENER_INLINE bool release_run(unsigned page) const {
    const unsigned count = get_run_length(page).exchange(0);
    simt::release_fence();  // pairs with the next allocation of these pages
    unclaim(page, page + count);
    return count != 0;
  }

 private:
  EVENER_INLINE Word& get_state(unsigned page) const {
    return words_[page % shape_.get_stripe_count() * shape_.pages_per_stripe + (page >> shape_.stripe_shift)];
  }

  EVENER_INLINE Word& get_run_length(unsigned page) const { return words_[shape_.get_page_count() + page]; }

  // The number of steps from the start of `stripe` at which a search should begin.
  EVENER_INLINE Word& get_search_hint(unsigned stripe, SizeClass size) const {
    return words_[2 * shape_.get_page_count() + stripe * SizeClass::limit + size.index];
  }

  EVENER_INLINE Word& get_next_fit_cursor() const { return words_[get_word_count(shape_) - 2]; }
  EVENER_INLINE Word& get_freed_run_count() const { return words_[get_word_count(shape_) - 1]; }

  // If the page is empty and its state is still `observed`, sets its tag and count.
  EVENER_INLINE bool try_retag(unsigned page, PageState observed, unsigned tag, unsigned count) const {
    return observed.get_count() == 0 && get_state(page).compare_exchange<simt::fenced_order>(
                                            observed.bits, tag * PageState::tag_unit + count) == observed.bits;
  }

  // Adds to the count first and then subtracts the excess, so that concurrent callers need not retry.
  EVENER_INLINE Reservation reserve_in_page(unsigned page, SizeClass size, unsigned requested_count) const {
    const unsigned capacity = shape_.get_blocks_per_page(size);
    PageState observed{get_state(page).load()};
    if (observed.get_tag() != size.index && observed.get_count() == 0) {
      const unsigned count = simt::min(requested_count, capacity);
      if (try_retag(page, observed, size.index, count)) return {page, 0, count};
      observed = {get_state(page).load()};
    }
    if (observed.get_tag() != size.index || observed.get_count() >= capacity) return {};
    observed = {get_state(page).fetch_add<simt::fenced_order>(requested_count)};
    const unsigned free_count =
        observed.get_tag() == size.index && observed.get_count() < capacity ? capacity - observed.get_count() : 0;
    if (free_count < requested_count) get_state(page).subtract(requested_count - free_count);
    return {page, observed.get_count(), simt::min(requested_count, free_count)};
  }

  EVENER_INLINE unsigned search_run(unsigned start, unsigned count) const {
    const unsigned page_count = shape_.get_page_count();
    unsigned empty_count = 0;  // consecutive empty pages, from the current one up
    constexpr unsigned loads_in_flight = 8;
    const auto get_page = [&](unsigned step) { return page_count - 1 - step % page_count; };
    EVENER_NO_UNROLL
    for (unsigned step = start, empty_mask = 0; step != start + page_count + count - 1; ++step, empty_mask >>= 1) {
      if ((step - start) % loads_in_flight == 0) {
        EVENER_UNROLL
        for (unsigned i = 0; i < loads_in_flight; ++i)
          empty_mask |= PageState{get_state(get_page(step + i)).load()}.get_count() == 0 ? 1U << i : 0;
      }
      const unsigned page = get_page(step);
      if (page == page_count - 1) empty_count = 0;
      empty_count = empty_mask % 2 != 0 ? empty_count + 1 : 0;
      if (empty_count != count) continue;
      const unsigned unclaimed_count = claim_run(page, count);
      if (unclaimed_count == 0) return page;
      empty_count = unclaimed_count - 1;
    }
    return no_page;
  }

  // Claims all of the pages or none. It goes from the top down, so that one of two overlapping claims succeeds. Returns
  // 0 on success, or else the number of pages that it did not get to claim.
  EVENER_INLINE unsigned claim_run(unsigned first, unsigned count) const {
    EVENER_NO_UNROLL
    for (unsigned unclaimed_count = count; unclaimed_count != 0; --unclaimed_count) {
      const unsigned page = first + unclaimed_count - 1;
      const PageState observed{
          get_state(page).compare_exchange<simt::fenced_order>(0, PageState::large_tag * PageState::tag_unit + 1)};
      if (observed.bits == 0 || try_retag(page, observed, PageState::large_tag, 1)) continue;
      unclaim(page + 1, first + count);
      return unclaimed_count;
    }
    simt::acquire_fence();  // pairs with release_run(), and with the freeing of small blocks
    get_run_length(first).store(count);
    return 0;
  }

  EVENER_INLINE void unclaim(unsigned begin, unsigned end) const {
    EVENER_NO_UNROLL
    for (unsigned page = begin; page != end; ++page) get_state(page).fetch_sub<simt::fenced_order>(1);
    if (begin != end) get_freed_run_count().add<simt::Order::release>(1);
  }

  Word* words_;
  HeapShape shape_;
};

}  // namespace evener::queues
