// Spawning under the wave techniques. A block stages new tasks in shared memory, so that one global atomic covers many.
#pragma once

#include <evener/queues/groups.hpp>
#include <evener/runtime/techniques/wave_queues.hpp>

namespace evener::detail {

// Located at the start of a block's shared memory.
template <Program ProgramT>
struct alignas(simt::shared_alignment) StagingBuffers {
  // The total lets eight blocks fit on a multiprocessor. RangeTasks are too rare to need a buffer.
  static constexpr unsigned bytes_per_procedure = 24 * 1024 / ProgramT::Procedures::size / 16 * 16;

  template <class ProcedureT>
  static constexpr unsigned capacity =
      is_range_task<ProcedureT> ? 0 : bytes_per_procedure / sizeof(PackedTask<ProcedureT>);

  alignas(16) simt::Array<simt::Array<std::byte, bytes_per_procedure>, ProgramT::Procedures::size> buffers;
  simt::Array<simt::SharedAtomic<unsigned>, WaveProcedures<ProgramT>::size> sizes;  // may exceed capacity
  simt::Array<std::uint64_t, WaveProcedures<ProgramT>::size> first_indices;         // reserved in each queue
  CollectiveStorage collective_storage;
  WaveState<ProgramT>* state;

  EVENER_INLINE static StagingBuffers& get_block_instance() {
    return *reinterpret_cast<StagingBuffers*>(simt::get_shared_memory());
  }

  template <class ProcedureT>
  EVENER_INLINE PackedTask<ProcedureT>* get_items() {
    return reinterpret_cast<PackedTask<ProcedureT>*>(
        buffers[is_range_task<ProcedureT> ? 0 : index_in<ProcedureT, typename ProgramT::Procedures>].data());
  }
};

// The counterpart of the megakernel's Spawner. Any lane may call any member, unless noted otherwise.
template <Program ProgramT>
class StagingSpawner {
 public:
  using Barriers = GroupBarriers<simt::max_warps, 1>;  // a wide task has a block to itself

  struct Run {
    template <class ProcedureT>
    static constexpr unsigned stack_index_of = queue_index_of<ProgramT, ProcedureT>;

    EVENER_INLINE static unsigned get_phase() { return 0; }
    EVENER_INLINE static bool is_stopped_by(StopReason reason) {
      return get_buffers().state->stop_info.load().reason == reason;
    }
  };

  EVENER_INLINE StagingSpawner(const WaveQueues<ProgramT>& wave_queues, const Wave<ProgramT>& wave, int& blocked_count)
      : wave_queues_(wave_queues), wave_(wave), blocked_count_(blocked_count) {}

  template <class ProcedureT>
  EVENER_INLINE void push(const ProcedureT& task, const TaskHeader& header) const {
    store_item<ProcedureT>(get_size_counter<ProcedureT>().fetch_add(1),
                           [&](PackedTask<ProcedureT>& item) { item = {task, header}; });
  }

  template <class ProcedureT>
  EVENER_INLINE void push_each(unsigned count, const ProcedureT& task, JoinSlot) const {
    const unsigned first = get_size_counter<ProcedureT>().fetch_add(count);
    EVENER_NO_UNROLL
    for (unsigned index = 0; index != count; ++index)
      store_item<ProcedureT>(first + index, [&](PackedTask<ProcedureT>& item) { item = {task, {index}}; });
  }

  // Warp-collective.
  template <class ProcedureT, class MakeItem>
  EVENER_INLINE void push_sequence(unsigned count, MakeItem make_item) const {
    const unsigned first = simt::run_on_leader([&] { return get_size_counter<ProcedureT>().fetch_add(count); });
    EVENER_NO_UNROLL
    for (unsigned i = simt::lane(); i < count; i += simt::warp_size)
      store_item<ProcedureT>(first + i, [&](PackedTask<ProcedureT>& item) { item = make_item(i); });
  }

  template <class ProcedureT>
  EVENER_INLINE std::byte* reserve_task(const ProcedureT&, const TaskHeader& header) const {
    std::byte* address = nullptr;
    store_item<ProcedureT>(get_size_counter<ProcedureT>().fetch_add(1), [&](PackedTask<ProcedureT>& item) {
      item.set_header(header);
      address = reinterpret_cast<std::byte*>(&item);
    });
    return address;
  }

  EVENER_INLINE static bool try_broadcast(const auto&, JoinSlot) { return false; }

  EVENER_INLINE void add_blocked_count(int delta) const { blocked_count_ += delta; }
  EVENER_INLINE void request_stop(StopInfo stop_info) const { wave_queues_.request_stop(stop_info); }

  // Block-collective. Moves the staged tasks to the wave queues.
  template <class... Members>
  EVENER_INLINE void flush(TypeList<Members...>) const {
    simt::sync_block();
    (reserve_queue_range<Members>(), ...);
    simt::sync_block();
    (copy_to_queue<Members>(), ...);
    simt::sync_block();
    clear();
  }

  // Block-collective.
  EVENER_INLINE static void clear() {
    for (unsigned queue_index = simt::thread(); queue_index < WaveProcedures<ProgramT>::size;
         queue_index += simt::get_block_thread_count())
      get_buffers().sizes[queue_index].get_nonatomic() = 0;
    simt::sync_block();
  }

 private:
  EVENER_INLINE static StagingBuffers<ProgramT>& get_buffers() {
    return StagingBuffers<ProgramT>::get_block_instance();
  }

  template <class ProcedureT>
  EVENER_INLINE static simt::SharedAtomic<unsigned>& get_size_counter() {
    return get_buffers().sizes[queue_index_of<ProgramT, ProcedureT>];
  }

  template <class ProcedureT>
  EVENER_INLINE static unsigned get_staged_count() {
    return simt::min(get_size_counter<ProcedureT>().load(), StagingBuffers<ProgramT>::template capacity<ProcedureT>);
  }

  template <class ProcedureT>
  EVENER_INLINE simt::GlobalAtomic<std::uint64_t>& get_spawned_counter() const {
    return wave_queues_.state->spawned_counts[queue_index_of<ProgramT, ProcedureT>].word;
  }

  // Writes to the staging buffer, or directly to the wave queue if `staging_index` is beyond the buffer's capacity.
  template <class ProcedureT, class Write>
  EVENER_INLINE void store_item(unsigned staging_index, Write write) const {
    if (staging_index + 1 <= StagingBuffers<ProgramT>::template capacity<ProcedureT>) [[likely]]
      return write(get_buffers().template get_items<ProcedureT>()[staging_index]);
    std::uint64_t item_index = 0;
    queues::call_warp_aggregated(queue_index_of<ProgramT, ProcedureT>, [&](const queues::Warp& warp) {
      item_index =
          queues::run_on_first_thread(warp, [&] { return get_spawned_counter<ProcedureT>().fetch_add(warp.threads); }) +
          warp.rank;
      return warp.threads;
    });
    store_in_queue<ProcedureT>(item_index, write);
  }

  template <class ProcedureT, class Write>
  EVENER_INLINE void store_in_queue(std::uint64_t item_index, Write write) const {
    constexpr unsigned queue_index = queue_index_of<ProgramT, ProcedureT>;
    if (item_index - wave_.begin[queue_index] >= wave_queues_.rings[queue_index].capacity)
      return request_stop({StopReason::pool_exhausted, queue_index});
    write(wave_queues_.template at<ProcedureT>(item_index));
  }

  template <class ProcedureT>
  EVENER_INLINE void reserve_queue_range() const {
    if (simt::thread() == queue_index_of<ProgramT, ProcedureT> % simt::warp_size && get_staged_count<ProcedureT>() != 0)
      get_buffers().first_indices[queue_index_of<ProgramT, ProcedureT>] =
          get_spawned_counter<ProcedureT>().fetch_add(get_staged_count<ProcedureT>());
  }

  template <class ProcedureT>
  EVENER_INLINE void copy_to_queue() const {
    EVENER_NO_UNROLL
    for (unsigned i = simt::thread(), count = get_staged_count<ProcedureT>(); i < count;
         i += simt::get_block_thread_count())
      store_in_queue<ProcedureT>(
          get_buffers().first_indices[queue_index_of<ProgramT, ProcedureT>] + i,
          [&](PackedTask<ProcedureT>& item) { item = get_buffers().template get_items<ProcedureT>()[i]; });
  }

  const WaveQueues<ProgramT>& wave_queues_;
  const Wave<ProgramT>& wave_;
  int& blocked_count_;
};

}  // namespace evener::detail
