/* solver [selector]: solves Poisson's equation on a plate by conjugate gradients, and checks the answer.
 *
 * The stencil and the updates are portable kernels, and the dot products are cuBLAS's or CLBlast's. The scalars stay on
 * the device, so a batch of steps is recorded once and replayed, and the host looks only between batches. */
#include "dot.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace {

constexpr size_t width = 96, height = 64, cells = width * height;
constexpr int steps_in_batch = 10, most_steps = 1000, exit_skipped = 77;
constexpr float residual_wanted = 1e-6f, error_allowed = 1e-3f;

const char kernels[] = R"(
  /* The five-point stencil, with zeros around the plate. */
  INTEROP_KERNEL void apply(INTEROP_GLOBAL float *out, INTEROP_GLOBAL const float *in) {
    const size_t x = interop_global_id(0), y = interop_global_id(1), width = interop_global_size(0), i = y * width + x;
    out[i] = 4 * in[i] - (x > 0 ? in[i - 1] : 0) - (x + 1 < width ? in[i + 1] : 0) - (y > 0 ? in[i - width] : 0) -
             (y + 1 < interop_global_size(1) ? in[i + width] : 0);
  }

  /* A batch may go on after the residual has reached 0. */
  INTEROP_FN_ACC float ratio(float above, float below) { return below > 0 ? above / below : 0; }

  INTEROP_KERNEL void advance(INTEROP_GLOBAL float *solution, INTEROP_GLOBAL float *residual,
                              INTEROP_GLOBAL const float *direction, INTEROP_GLOBAL const float *applied,
                              INTEROP_GLOBAL const float *norm, INTEROP_GLOBAL const float *curvature) {
    const size_t i = interop_global_id(0);
    const float length = ratio(*norm, *curvature);
    solution[i] += length * direction[i];
    residual[i] -= length * applied[i];
  }

  INTEROP_KERNEL void turn(INTEROP_GLOBAL float *direction, INTEROP_GLOBAL const float *residual,
                           INTEROP_GLOBAL const float *next_norm, INTEROP_GLOBAL const float *norm) {
    const size_t i = interop_global_id(0);
    direction[i] = residual[i] + ratio(*next_norm, *norm) * direction[i];
  })";

/* Gives the number of steps. `norm` is the residual's, squared. */
int solve(const interop::queue &queue, const interop::buffer<float> &solution,
          const interop::buffer<const float> &load) {
  using interop::discard_write, interop::read;
  const interop::program program{queue, kernels};
  const interop::kernel apply = program.kernel("apply"), advance = program.kernel("advance"),
                        turn = program.kernel("turn");
  const interop::buffer<float> residual{queue, cells}, direction{queue, cells}, applied{queue, cells};
  const interop::buffer<float> norm{queue, 1}, next_norm{queue, 1}, curvature{queue, 1};

  queue.fill(solution, 0);
  queue.copy(residual, load);
  queue.copy(direction, load);
  dot(queue, norm, residual, residual);
  const float norm_wanted = read(norm).map()[0] * residual_wanted * residual_wanted;

  const interop::graph batch = queue.record([&] {
    for (int i = 0; i < steps_in_batch; i++) {
      queue.launch(apply, interop::range{width, height}, discard_write(applied), read(direction));
      dot(queue, curvature, direction, applied);
      queue.launch(advance, interop::range{cells}, solution, residual, read(direction), read(applied), read(norm),
                   read(curvature));
      dot(queue, next_norm, residual, residual);
      queue.launch(turn, interop::range{cells}, direction, read(residual), read(next_norm), read(norm));
      queue.copy(norm, next_norm);
    }
  });
  for (int steps = steps_in_batch; steps <= most_steps; steps += steps_in_batch) {
    queue.replay(batch);
    if (read(norm).map()[0] <= norm_wanted) return steps;
  }
  throw std::runtime_error("the solver didn't converge");
}

/* The known answer: a lopsided hill that is 0 just outside the plate. Cells count from 1. */
double hill(size_t x, size_t y) {
  const double u = static_cast<double>(x) / (width + 1), v = static_cast<double>(y) / (height + 1);
  return 10 * u * (1 - u) * v * (1 - v) * std::exp(u - v * v);
}

} // namespace

int main(int argc, char **argv) try {
  const interop::queue queue{interop::device::select(argc > 1 ? argv[1] : nullptr)};
  std::vector<float> load, solution(cells);
  for (size_t y = 1; y <= height; y++)
    for (size_t x = 1; x <= width; x++)
      load.push_back(
          static_cast<float>(4 * hill(x, y) - hill(x - 1, y) - hill(x + 1, y) - hill(x, y - 1) - hill(x, y + 1)));

  const int steps = solve(queue, interop::wrap(solution), interop::wrap(load));
  queue.wait(); /* reports it if the solution couldn't be brought home */

  double worst = 0;
  for (size_t i = 0; i < cells; i++) {
    const double error = std::abs(solution[i] - hill(i % width + 1, i / width + 1));
    if (!(error <= error_allowed)) throw std::runtime_error("the solution is wrong in cell " + std::to_string(i));
    worst = std::max(worst, error);
  }
  std::printf("%s: %zu x %zu cells in %d steps, off by at most %.1e\n", queue.device().info().name, width, height,
              steps, worst);
  return 0;
} catch (const interop::error &error) {
  std::fprintf(stderr, "solver: %s\n", error.what());
  return error.status() == INTEROP_ERROR_UNAVAILABLE ? exit_skipped : 1;
} catch (const std::exception &error) {
  std::fprintf(stderr, "solver: %s\n", error.what());
  return 1;
}
