/** @file
 *  Lets get_native() and make_queue() and their kin take backend::cuda, with typed pointers.
 *  It needs INTEROP_EXPERIMENTAL until version 2.0. <experimental/interop/cuda.h> has the details. */
#include <interop/version.h>

#if !defined(INTEROP_EXPERIMENTAL) && !INTEROP_USES_NEW_CUDA_INTEROP
#error "<experimental/interop/cuda.hpp> needs INTEROP_EXPERIMENTAL: compile with -DINTEROP_EXPERIMENTAL"
#endif

#include <interop/cuda.h>
#include <interop/interop.hpp>

#if INTEROP_USES_NEW_CUDA_INTEROP && !defined(INTEROP_EXPERIMENTAL_CUDA_HPP)
/** @cond */
#define INTEROP_EXPERIMENTAL_CUDA_HPP
/** @endcond */

#include <dlfcn.h>

namespace interop::detail {

/* Calls the driver that the library has loaded, so that a program of the runtime API needn't link it. */
template <class... Arguments> CUresult call_cuda(const char *name, Arguments... arguments) noexcept {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  const auto function = reinterpret_cast<CUresult (*)(Arguments...)>(driver ? dlsym(driver, name) : nullptr);
  const CUresult result = function ? function(arguments...) : CUDA_ERROR_NOT_FOUND;
  if (driver) dlclose(driver);
  return result;
}

/* The legacy stream is that of the current context. With none, `found` stays as it is. */
inline CUresult find_device_of(CUstream stream, CUdevice *found) noexcept {
  const bool is_default = !stream || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
  CUcontext owner = nullptr;
  CUresult result = is_default ? call_cuda("cuCtxGetCurrent", &owner) : call_cuda("cuStreamGetCtx", stream, &owner);
  if (result != CUDA_SUCCESS || !owner) return result;
  result = call_cuda("cuCtxPushCurrent_v2", owner);
  if (result != CUDA_SUCCESS) return result;
  result = call_cuda("cuCtxGetDevice", found);
  const CUresult popped = call_cuda("cuCtxPopCurrent_v2", &owner);
  return result != CUDA_SUCCESS ? result : popped;
}

template <> struct native<backend::cuda> {
  using platform_type = std::vector<CUdevice>;
  using device_type = CUdevice;
  using context_type = CUcontext;
  using queue_type = CUstream;
  using event_type = CUevent;
  using memory_type = const void *;
  using program_type = CUmodule;
  using kernel_type = CUfunction;

  static std::vector<CUdevice> get(platform object) {
    return list_of<CUdevice>(interop_cuda_platform_get_native, object.get());
  }
  static CUdevice get(device object) { return output_of<CUdevice>(interop_cuda_device_get_native, object.get()); }
  static std::vector<CUcontext> get(const context &object) {
    return list_of<CUcontext>(interop_cuda_context_get_native_v2, object.get());
  }
  static CUstream get(const queue &object) { return output_of<CUstream>(interop_cuda_queue_get_native, object.get()); }
  static CUevent get(const event &object) { return output_of<CUevent>(interop_cuda_event_get_native, object.get()); }
  static CUmodule get(const program &object, const location &where) {
    return output_of<CUmodule>(interop_cuda_program_get_native, object.get(), where.device().get());
  }
  static CUfunction get(const kernel &object, const location &where) {
    return output_of<CUfunction>(interop_cuda_kernel_get_native, object.get(), where.device().get());
  }
  static CUgraph get(const graph &object) { return output_of<CUgraph>(interop_cuda_graph_get_native, object.get()); }

  /* As plain bytes: the type was checked when the buffer got it, and buffer::as() may have changed it on purpose. */
  template <class Use> static element_in<Use> *get_buffer(const Use &use, const queue &user) {
    void *address = nullptr;
    lend_buffer(use, [&](uint32_t access) {
      return interop_cuda_buffer_get_native_v2(use.get(), user.get(), access, 1, &address);
    });
    return typed_pointer<element_in<Use>>(address);
  }

  static platform make_platform(const std::vector<CUdevice> &raw) {
    return platform(output_of<interop_platform *>(interop_cuda_platform_make_from_native, raw.size(), raw.data()));
  }
  static device make_device(CUdevice raw) {
    return device(output_of<interop_device *>(interop_cuda_device_make_from_native, raw));
  }
  static context make_context(CUcontext raw, ownership owner) {
    return adopt<context>(interop_cuda_context_make_from_native, raw, to_c(owner));
  }
  static queue make_queue(CUstream raw, const location &where, ownership owner) {
    return adopt<queue>(interop_cuda_queue_make_from_native, where.context().get(), where.device().get(), raw,
                        to_c(owner));
  }
  static queue make_queue(CUstream raw, ownership owner) {
    CUdevice found = get(device::select("cuda:0")); /* the runtime API's default; this also loads the driver */
    if (const CUresult result = find_device_of(raw, &found))
      throw error({INTEROP_ERROR_DRIVER, INTEROP_BACKEND_CUDA, result,
                   "make_queue: the driver can't tell the stream's device, so pass the device after the stream"});
    return make_queue(raw, make_device(found), owner);
  }
  static event make_event(CUevent raw, const context &parent, ownership owner) {
    return adopt<event>(interop_cuda_event_make_from_native, parent.get(), raw, to_c(owner));
  }
  static program make_program(CUmodule raw, const location &where, ownership owner) {
    return adopt<program>(interop_cuda_program_make_from_native, where.context().get(), where.device().get(), raw,
                          to_c(owner));
  }
  static kernel make_kernel(CUfunction raw, const location &where, ownership owner) {
    return adopt<kernel>(interop_cuda_kernel_make_from_native, where.context().get(), where.device().get(), raw,
                         to_c(owner));
  }
  static graph make_graph(CUgraph raw, const location &where, size_t count, const interop_arg *uses, ownership owner) {
    return adopt<graph>(interop_cuda_graph_make_from_native, where.context().get(), where.device().get(), raw, count,
                        uses, to_c(owner));
  }
  template <class T> static buffer<T> make_buffer(T *raw, size_t count, const queue &producer, ownership owner) {
    return adopt<buffer<T>>(interop_cuda_buffer_make_from_native_v2, producer.get(), raw, count, sizeof(T),
                            full_access<T>, to_c(owner));
  }
};

} // namespace interop::detail

#endif
