// The program that orders the vertices of an acyclic graph by level. A vertex's level is the length of the longest
// chain of its predecessors.
#pragma once

#include <evener/procedures/algorithms/ordered_ref.hpp>
#include <evener/procedures/atomic.hpp>
#include <evener/procedures/type_list.hpp>

namespace evener {

// A graph in device memory, in CSR form. Vertex v depends on predecessors[offsets[v]] to
// predecessors[offsets[v + 1] - 1].
template <std::integral Index>
struct PredecessorGraph {
  const Index* offsets;
  const Index* predecessors;
  std::size_t vertex_count;
};

template <class Index>
PredecessorGraph(const Index*, const Index*, std::size_t) -> PredecessorGraph<Index>;

namespace detail {

// Each step is one run of a VertexTask for each vertex.
enum class PlanStep : std::uint8_t { count_successors, allocate_lists, fill_lists, assign_levels, write_plan };

// Where a level starts.
struct PlanLevel {
  unsigned first_position, first_batch;
};

struct PlanVertex {
  unsigned first_successor, successor_count;
  unsigned pending_count;  // of predecessors that have no level yet
  unsigned level, position;
};

// The first steps invert the edges. assign_levels is Kahn's algorithm, with a phase for each level.
template <std::integral Index>
struct PlanBuilder {
  static constexpr unsigned max_thread_degree = 32;  // the edges of a vertex with more are tasks of their own
  // How far before its level a batch's gate is, at least. If it were closer, the tasks could not load their other
  // operands in time. Further back, more threads poll at once.
  static constexpr unsigned gate_levels = 4, gate_positions = 1 << 14;

  PredecessorGraph<Index> graph;
  unsigned edge_count;
  PlanVertex* vertices;  // zeroed
  unsigned* successors;
  unsigned* order;
  PlanLevel* levels;  // zeroed, with one more than there are vertices
  unsigned* cursor;   // allocates the lists of successors, and then the positions
  PlanRef plan;
  PlanStep step;

  struct EdgeTask {
    unsigned vertex, first_edge;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t offset) const {
      const PlanBuilder& builder = ctx.program;
      const auto edge = static_cast<unsigned>(first_edge + offset);
      if (builder.step == PlanStep::assign_levels) {
        const unsigned successor = builder.successors[edge];
        if (AtomicRef(builder.vertices[successor].pending_count).fetch_sub(1) == 1)
          ctx.next_phase().spawn_at(successor, VertexTask{});
        return;
      }
      const auto predecessor = static_cast<std::uint64_t>(builder.graph.predecessors[edge]);
      if (predecessor >= builder.graph.vertex_count) return ctx.fail(static_cast<int>(vertex));
      PlanVertex& source = builder.vertices[predecessor];
      const unsigned list_index = AtomicRef(source.successor_count).fetch_add(1);
      if (builder.step == PlanStep::fill_lists) builder.successors[source.first_successor + list_index] = vertex;
    }
  };

  struct VertexTask {
    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      const PlanBuilder& builder = ctx.program;
      const auto vertex = static_cast<unsigned>(index);
      PlanVertex& state = builder.vertices[vertex];
      if (builder.step == PlanStep::write_plan) return builder.write_plan_entries(vertex);
      if (builder.step == PlanStep::allocate_lists) {
        state.first_successor = AtomicRef(*builder.cursor).fetch_add(simt::exchange(state.successor_count, 0));
        return;
      }
      auto begin = static_cast<std::uint64_t>(builder.graph.offsets[vertex]);
      auto end = static_cast<std::uint64_t>(builder.graph.offsets[vertex + 1]);
      if (begin > end || end > builder.edge_count) return ctx.fail(static_cast<int>(vertex));
      if (builder.step != PlanStep::assign_levels) {
        state.pending_count = static_cast<unsigned>(end - begin);
      } else {
        if (ctx.phase() == 0 && begin != end) return;
        state.level = ctx.phase();
        state.position = AtomicRef(*builder.cursor).fetch_add(1);
        builder.order[state.position] = vertex;
        begin = state.first_successor;
        end = begin + state.successor_count;
      }
      const EdgeTask edge_task{vertex, static_cast<unsigned>(begin)};
      if (end - begin > max_thread_degree) return ctx.spawn_each(end - begin, edge_task);
      for (unsigned offset = 0; offset < end - begin; ++offset) edge_task.run(ctx, offset);
    }
  };

  EVENER_DEVICE void between_phases(auto& ctx) const {
    if (step != PlanStep::assign_levels) return;
    const PlanLevel level = levels[ctx.phase()];
    const unsigned end = AtomicRef(*cursor).load();
    levels[ctx.phase() + 1] = {end, level.first_batch + divide_up(end - level.first_position, simt::warp_size)};
  }

  EVENER_DEVICE void write_plan_entries(unsigned vertex) const {
    const PlanVertex state = vertices[vertex];
    const_cast<unsigned*>(plan.get_order())[state.position] = vertex;
    const_cast<unsigned*>(plan.get_positions())[vertex] = state.position;
    const PlanLevel level = levels[state.level];
    const unsigned offset = state.position - level.first_position;
    if (offset % simt::warp_size != 0) return;
    const bool has_gate = state.level >= gate_levels && level.first_position >= gate_positions;
    const_cast<PlanBatch*>(plan.batches)[level.first_batch + offset / simt::warp_size] = {
        state.position, simt::min(levels[state.level + 1].first_position - state.position, simt::warp_size),
        has_gate
            ? order[simt::min(levels[state.level - gate_levels].first_position, level.first_position - gate_positions)]
            : PlanBatch::no_gate};
  }

  using Procedures = evener::Procedures<VertexTask, EdgeTask>;
};

}  // namespace detail
}  // namespace evener
