// The examples of docs/algorithms.md.
#include <evener/algorithms.hpp>
#include <iostream>

struct WriteSquare {
  std::uint64_t* squares;

  EVENER_DEVICE void operator()(std::uint64_t i) const { squares[i] = i * i; }
};

// The longest word for each first letter.
struct Longest {
  using Combiner = evener::Max<unsigned>;
  evener::Text text;
  const evener::Record<int>* words;

  EVENER_DEVICE void map(std::uint64_t i, auto& emit) const { emit(text.key(words[i]).first(1), words[i].length); }
};

// Sorts, and then adds up some other numbers.
struct Pipeline : evener::Sorting<int> {
  using Add = evener::Reduce<evener::Sum<std::uint64_t>>;
  Add add;

  struct Start {
    EVENER_DEVICE void run(auto& ctx) const { ctx.join(Sorted{}, Segment{0, ctx.program.space.capacity}); }
  };

  struct Sorted {
    using Joins = void;
    EVENER_DEVICE void run(auto& ctx) const { ctx.join(Added{}, ctx.program.add); }
  };

  struct Added {
    using Joins = std::uint64_t;
    EVENER_DEVICE void run(auto& ctx) const { ctx.result.add(ctx.results()[0]); }
  };

  using Procedures = evener::Procedures<Start, Sorted, Added, Sorting::Procedures, Add::Procedures>;
  using Result = evener::Sum<std::uint64_t>;
};

int main() {
  const evener::Buffer<std::uint64_t> squares(1000);
  evener::for_each(squares.size(), WriteSquare{squares.data()});
  const std::uint64_t sum = evener::reduce<evener::Sum<std::uint64_t>>(squares.data(), squares.size());
  std::cout << sum << '\n';

  const evener::Buffer<char> text(std::string_view("pearfigpeach"));
  const evener::Buffer<evener::Record<int>> words(std::vector<evener::Record<int>>{{0, 4, 1}, {4, 3, 2}, {7, 5, 3}});
  evener::sort(text, words);
  for (const auto& word : words.to_host()) std::cout << word.value;

  const auto groups = evener::map_reduce(Longest{{text.data(), text.size()}, words.data()}, words.size());
  for (const auto& group : groups.records) std::cout << ' ' << groups.key(group) << group.value;

  const evener::SortSpace<int> space(words.size());
  const Pipeline pipeline{{{text.data(), text.size()}, words.data(), space.ref()}, {squares.data(), 10}};
  std::cout << '\n' << evener::Runtime<Pipeline>().run(pipeline, Pipeline::Start{}).result << '\n';
  space.check();
}
