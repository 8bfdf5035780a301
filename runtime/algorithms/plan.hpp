#pragma once

#include <evener/procedures/algorithms/plan_builder.hpp>
#include <evener/runtime/buffer.hpp>
#include <evener/runtime/runtime.hpp>

namespace evener {

// An order of a graph's vertices, by level, in which an OrderedRange runs fast. It is built on the device, and does not
// refer to the graph afterwards. Copies share their memory.
class Plan {
 public:
  Plan() = default;  // of no vertices

  // Throws InvalidArgument if the graph is malformed or has a cycle.
  template <std::integral Index>
  explicit Plan(const PredecessorGraph<Index>& graph, const Options& options = {}) {
    if (graph.vertex_count > max_ordered_count) {
      detail::throw_error<InvalidArgument>(
          {"Plan: vertex_count (", graph.vertex_count, ") exceeds the maximum (2^30)"});
    }
    if (graph.vertex_count == 0) return;
    try {
      build(graph, options);
    } catch (const TaskFailed& failure) {
      detail::throw_error<InvalidArgument>({"Plan: vertex ", failure.code(), " has a predecessor that is not below ",
                                            graph.vertex_count, ", or offsets that are negative or out of order"});
    }
  }

  [[nodiscard]] PlanRef ref() const { return ref_; }
  [[nodiscard]] std::size_t size() const { return ref_.size; }

  // The number of vertices in the longest chain.
  [[nodiscard]] unsigned level_count() const { return level_count_; }

 private:
  template <class Index>
  void build(const PredecessorGraph<Index>& graph, const Options& options) {
    using Builder = detail::PlanBuilder<Index>;
    using enum detail::PlanStep;
    const auto size = static_cast<unsigned>(graph.vertex_count);
    const unsigned edge_count = read_edge_count(graph, options.stream);
    const Placement placement = get_placement(options);
    const Buffer<detail::PlanVertex> vertices(size, placement);
    const Buffer<detail::PlanLevel> levels(size + 1, placement);
    const Buffer<unsigned> successors(edge_count, uninitialized, placement), order(size, uninitialized, placement),
        cursor(1, placement);
    Runtime<Builder> runtime(options);
    const auto run_step = [&](detail::PlanStep step) {
      const Builder builder{graph,        edge_count,    vertices.data(), successors.data(),
                            order.data(), levels.data(), cursor.data(),   ref_,
                            step};
      return runtime.run_each(builder, size, typename Builder::VertexTask{}).report;
    };

    for (const detail::PlanStep step : {count_successors, allocate_lists, fill_lists}) run_step(step);
    cursor.zero();
    level_count_ = static_cast<unsigned>(run_step(assign_levels).phases);
    const detail::PlanLevel end = simt::copy_to_host(levels.data() + level_count_, options.stream);
    if (end.first_position != size) {
      detail::throw_error<InvalidArgument>({"Plan: the graph has a cycle through vertex ",
                                            find_cycle_vertex(graph, edge_count, vertices.to_host(), options.stream)});
    }

    const std::size_t bytes = end.first_batch * sizeof(detail::PlanBatch) + 2 * sizeof(unsigned) * size;
    memory_ = std::make_shared<const Buffer<std::byte>>(bytes, uninitialized, placement);
    ref_ = {reinterpret_cast<const detail::PlanBatch*>(memory_->data()), end.first_batch, size};
    run_step(write_plan);
  }

  template <class Index>
  static unsigned read_edge_count(const PredecessorGraph<Index>& graph, simt::Stream stream) {
    if (graph.offsets == nullptr) throw InvalidArgument("Plan: offsets is null");
    const Index edge_count = simt::copy_to_host(graph.offsets + graph.vertex_count, stream);
    if (!std::in_range<unsigned>(edge_count))
      detail::throw_error<InvalidArgument>({"Plan: the last offset (", edge_count, ") must be from 0 to 2^32 - 1"});
    if (edge_count != 0 && graph.predecessors == nullptr) throw InvalidArgument("Plan: predecessors is null");
    return static_cast<unsigned>(edge_count);
  }

  // A vertex without a level has a predecessor without one, so a walk along those must repeat a vertex.
  template <class Index>
  static std::size_t find_cycle_vertex(const PredecessorGraph<Index>& graph, unsigned edge_count,
                                       const std::vector<detail::PlanVertex>& vertices, simt::Stream stream) {
    std::vector<Index> offsets(vertices.size()), predecessors(edge_count);
    simt::copy(offsets.data(), graph.offsets, offsets.size() * sizeof(Index), stream);
    simt::copy(predecessors.data(), graph.predecessors, predecessors.size() * sizeof(Index), stream);
    std::vector<bool> is_visited(vertices.size());
    std::size_t vertex = 0;
    while (vertices[vertex].pending_count == 0) ++vertex;
    while (!is_visited[vertex]) {
      is_visited[vertex] = true;
      auto edge = static_cast<std::size_t>(offsets[vertex]);
      do vertex = static_cast<std::size_t>(predecessors[edge++]);
      while (vertices[vertex].pending_count == 0);
    }
    return vertex;
  }

  std::shared_ptr<const Buffer<std::byte>> memory_;
  PlanRef ref_;
  unsigned level_count_ = 0;
};

}  // namespace evener
