/** @file
 *  Graphs. */
#ifndef INTEROP_CPP_GRAPH_HPP
#define INTEROP_CPP_GRAPH_HPP

#include <interop/cpp/handle.hpp>

namespace interop {

/** Recorded commands, from queue::record() or make_graph(), for queue::replay().
 *  It holds their buffers, kernels and lambdas. */
class graph : public handle<interop_graph> {
public:
  /** An empty handle. */
  graph() noexcept = default;
  /** From the C handle. */
  explicit graph(interop_graph *object, ownership owner = ownership::borrow) noexcept : handle(object, owner) {}

  /** Whether replays use the driver's own graphs, rather than a list of commands. */
  bool is_native() const noexcept { return interop_graph_is_native(get()); }
};

} // namespace interop

#endif
