#include "dot.hpp"

using interop::backend, interop::get_native;

#ifdef HAS_CUBLAS
#include <cublas_v2.h>
#include <interop/cuda.hpp>

#include <memory>

namespace {

void check_cublas(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

/* Made in a callback and destroyed with the queue, both with the queue's context current, as cuBLAS needs. */
class cublas {
public:
  explicit cublas(CUstream stream) {
    cublasHandle_t made = nullptr;
    check_cublas(cublasCreate(&made));
    handle_.reset(made);
    check_cublas(cublasSetStream(made, stream));
    check_cublas(cublasSetPointerMode(made, CUBLAS_POINTER_MODE_DEVICE));
  }
  cublasHandle_t get() const { return handle_.get(); }

private:
  std::unique_ptr<cublasContext, decltype(&cublasDestroy)> handle_{nullptr, cublasDestroy};
};

void dot_by_cublas(const interop::queue &queue, const interop::buffer<float> &result,
                   const interop::buffer<const float> &x, const interop::buffer<const float> &y) {
  /* Without a workspace of ours, cuBLAS would put an allocation into a recording. */
  const interop::buffer<std::byte> workspace{queue, 1 << 20};
  const auto call = [=](interop::queue &running) {
    cublasHandle_t handle = running.attachment<cublas>(get_native<backend::cuda>(running)).get();
    check_cublas(cublasSetWorkspace(handle, get_native<backend::cuda>(workspace, running), workspace.size()));
    check_cublas(cublasSdot_64(handle, static_cast<int64_t>(x.size()), get_native<backend::cuda>(x, running), 1,
                               get_native<backend::cuda>(y, running), 1, get_native<backend::cuda>(result, running)));
  };
  queue.native_command(call, result, x, y, workspace);
}

} // namespace
#endif

#ifdef HAS_CLBLAST
#include <interop/opencl.hpp> /* first, since it sets CL_TARGET_OPENCL_VERSION */

#include <clblast_c.h>

namespace {

/* CLBlast takes an offset beside each cl_mem, so a view may start at any float. Its status fails the queue. */
void dot_by_clblast(const interop::queue &queue, const interop::buffer<float> &result,
                    const interop::buffer<const float> &x, const interop::buffer<const float> &y) {
  const auto call = [=](interop::queue &running) {
    size_t result_offset = 0, x_offset = 0, y_offset = 0;
    cl_mem raw_result = get_native<backend::opencl>(result, running, result_offset);
    cl_mem raw_x = get_native<backend::opencl>(x, running, x_offset);
    cl_mem raw_y = get_native<backend::opencl>(y, running, y_offset);
    cl_command_queue raw_queue = get_native<backend::opencl>(running);
    return CLBlastSdot(x.size(), raw_result, result_offset, raw_x, x_offset, 1, raw_y, y_offset, 1, &raw_queue,
                       nullptr);
  };
  queue.native_command(call, result, x, y);
}

} // namespace
#endif

void dot(const interop::queue &queue, const interop::buffer<float> &result, const interop::buffer<const float> &x,
         const interop::buffer<const float> &y) {
  if (x.size() != y.size() || result.size() != 1) throw std::invalid_argument("dot: the sizes don't match");
#ifdef HAS_CUBLAS
  if (queue.backend() == backend::cuda) return dot_by_cublas(queue, result, x, y);
#endif
#ifdef HAS_CLBLAST
  if (queue.backend() == backend::opencl) return dot_by_clblast(queue, result, x, y);
#endif
  throw std::runtime_error("built with no BLAS library for " + std::string(interop::backend_name(queue.backend())));
}
