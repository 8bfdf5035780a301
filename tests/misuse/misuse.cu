// Mistakes in a program's types. Each must be exactly one compile error, which has the text of its "expected" comment
// and names the type in that comment. expect-errors.sh checks that.
#include <evener/service.hpp>
#include <evener/stl.hpp>
#include <string>

struct ValidProcedure {
  EVENER_DEVICE void run(auto&) const {}
};

struct ValidContinuation {
  using Joins = int;
  EVENER_DEVICE void run(auto&) const {}
};

template <class ProcedureT>
struct ProgramWith {
  using Procedures = evener::Procedures<ProcedureT, ValidContinuation>;
};

template <class ProcedureT, class ProgramT = ProgramWith<ProcedureT>>
void run_procedure() {
  evener::Runtime<ProgramT>().run({}, ProcedureT{});
}

// expected: NotCopyable: must be trivially copyable
struct NotCopyable : ValidProcedure {
  std::string text;
};

// expected: TooLarge: at most 1024 bytes
struct TooLarge : ValidProcedure {
  char bytes[1025];
};

// expected: InvalidWidth: 1 to 32, or a multiple of 32
struct InvalidWidth : ValidProcedure {
  static constexpr int threads = 48;
};

// expected: TooWide: up to 1024
struct TooWide : ValidProcedure {
  static constexpr int threads = 1056;
};

// expected: ScratchNotCopyable: Scratch must be trivially copyable
struct ScratchNotCopyable : ValidProcedure {
  using Scratch = std::string;
};

// expected: SpanWithoutSize: a Scratch that is a span needs
struct SpanWithoutSize : ValidProcedure {
  using Scratch = evener::stl::span<int>;
};

// expected: WholeBlockOf8: take a whole block need
struct WholeBlockOf8 : ValidProcedure {
  static constexpr int threads = 8;
  static constexpr bool whole_block = true;
};

// expected: StateWithDestructor: a state needs
struct StateWithDestructor : ValidProcedure {
  using ThreadState = std::string;
};

// expected: HookWithoutContext: hook is
struct HookWithoutContext : ValidProcedure {
  struct ThreadState {
    EVENER_DEVICE void finish() {}
  };
};

// expected: RunNotConst: void run(auto& ctx) const
struct RunNotConst {
  EVENER_DEVICE void run(auto&) {}
};

struct UnlistedChild : ValidProcedure {};

// expected: UnlistedChild: not in the program's Procedures list
struct SpawnsUnlisted {
  EVENER_DEVICE void run(auto& ctx) const { ctx.spawn(UnlistedChild{}); }
};

// expected: UnlistedRoot: not in the program's Procedures list
struct UnlistedRoot : ValidProcedure {};

// expected: RangeWithoutIndex: spawn_each and run_each need
struct RangeWithoutIndex {
  EVENER_DEVICE void run(auto& ctx) const { ctx.spawn_each(2, *this); }
};

// expected: AddsWithoutResult: needs a Result in the program
struct AddsWithoutResult {
  EVENER_DEVICE void run(auto& ctx) const { ctx.result.add(1); }
};

// expected: ChildWithoutReturns: a child in a join needs
struct ChildWithoutReturns {
  EVENER_DEVICE void run(auto& ctx) const { ctx.join(ValidContinuation{}, *this); }
};

// expected: SpawnsContinuation: which only a join starts
struct SpawnsContinuation {
  EVENER_DEVICE void run(auto& ctx) const { ctx.spawn(ValidContinuation{}); }
};

// expected: NotAContinuation: a continuation says what its children give
struct NotAContinuation {
  EVENER_DEVICE void run(auto& ctx) const { ctx.join(*this); }
};

// expected: GivesWithoutReturns: give needs
struct GivesWithoutReturns {
  EVENER_DEVICE void run(auto& ctx) const { ctx.give(1); }
};

// expected: ReadsWithoutReduction: reduced() needs
struct ReadsWithoutReduction {
  EVENER_DEVICE void run(auto& ctx) const { ctx.reduced(); }
};

// expected: SignalsWithoutDependencies: signal and expect need a field
struct SignalsWithoutDependencies {
  EVENER_DEVICE void run(auto& ctx) const { ctx.signal(0, *this); }
};

// expected: NextPhaseWithoutPhases: next_phase needs
struct NextPhaseWithoutPhases {
  EVENER_DEVICE void run(auto& ctx) const { ctx.next_phase().spawn(*this); }
};

// expected: OffersWithoutBest: needs a Best
struct OffersWithoutBest {
  EVENER_DEVICE void run(auto& ctx) const { ctx.best().offer(1); }
};

// expected: AppendsToUnlisted: an output needs
struct AppendsToUnlisted {
  EVENER_DEVICE void run(auto& ctx) const { ctx.append(evener::OutputRef<int>{}, 1); }
};

// expected: InvalidResult: a Result needs
struct InvalidResult : ProgramWith<ValidProcedure> {
  using Result = int;
};

// expected: ServiceWithPhases: a service has no phases
struct ServiceWithPhases : ProgramWith<ValidProcedure> {
  static constexpr bool phases = true;
};

// expected: InvalidOutput: that are an OutputRef
struct InvalidOutput : ProgramWith<ValidProcedure> {
  int* numbers;
  using Outputs = evener::Outputs<&InvalidOutput::numbers>;
};

int main() {
  run_procedure<NotCopyable>();
  run_procedure<TooLarge>();
  run_procedure<InvalidWidth>();
  run_procedure<TooWide>();
  run_procedure<ScratchNotCopyable>();
  run_procedure<SpanWithoutSize>();
  run_procedure<WholeBlockOf8>();
  run_procedure<StateWithDestructor>();
  run_procedure<HookWithoutContext>();
  run_procedure<RunNotConst>();
  run_procedure<SpawnsUnlisted>();
  run_procedure<UnlistedRoot, ProgramWith<ValidProcedure>>();
  run_procedure<RangeWithoutIndex>();
  run_procedure<AddsWithoutResult>();
  run_procedure<ChildWithoutReturns>();
  run_procedure<SpawnsContinuation>();
  run_procedure<NotAContinuation>();
  run_procedure<GivesWithoutReturns>();
  run_procedure<ReadsWithoutReduction>();
  run_procedure<SignalsWithoutDependencies>();
  run_procedure<NextPhaseWithoutPhases>();
  run_procedure<OffersWithoutBest>();
  run_procedure<AppendsToUnlisted>();
  run_procedure<ValidProcedure, InvalidResult>();
  evener::Service<ServiceWithPhases>({}).submit(ValidProcedure{});
  run_procedure<ValidProcedure, InvalidOutput>();
}
