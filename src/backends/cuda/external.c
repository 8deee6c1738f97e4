/* Memory and semaphores of another API or process. */
#include "backends/cuda/driver.h"

static interop_status require_imports(void) {
  return cu.has_imports ? INTEROP_OK
                        : FAIL_NATIVE(INTEROP_ERROR_UNSUPPORTED, INTEROP_BACKEND_CUDA, 0,
                                      "the driver lacks functions such as cuImportExternalMemory");
}

/* `detail` gets the driver's handle of the import. */
interop_status cuda_memory_import(struct memory *memory, const interop_external_memory *external) {
  TRY(require_imports());
  CUDA_ENTER(memory->place);
  const CUDA_EXTERNAL_MEMORY_HANDLE_DESC handle = {
      .type = CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD,
      .handle.fd = external->descriptor,
      .size = external->allocation_size,
      .flags = external->flags & INTEROP_EXTERNAL_DEDICATED ? CUDA_EXTERNAL_MEMORY_DEDICATED : 0};
  const CUDA_EXTERNAL_MEMORY_BUFFER_DESC all = {.size = external->allocation_size};
  CUexternalMemory import;
  CUdeviceptr address;
  TRY(CUDA(ImportExternalMemory, &import, &handle));
  TRY_ELSE(CUDA(ExternalMemoryGetMappedBuffer, &address, import, &all), cu.DestroyExternalMemory(import));
  memory->native = cuda_pointer(address);
  memory->detail = cuda_address(import);
  memory->stays_acquired = true;
  return INTEROP_OK;
}

interop_status cuda_semaphore_import(struct semaphore *semaphore, int descriptor) {
  TRY(require_imports());
  CUDA_ENTER(semaphore->place);
  const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC handle = {
      .type = semaphore->is_timeline ? CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD
                                     : CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD,
      .handle.fd = descriptor};
  CUexternalSemaphore import;
  TRY(CUDA(ImportExternalSemaphore, &import, &handle));
  semaphore->native = import;
  return INTEROP_OK;
}

interop_status cuda_semaphore_enqueue(struct stream *stream, const struct semaphore *semaphore, uint64_t value,
                                      bool signals) {
  CUDA_ENTER_STREAM(stream, false);
  CUexternalSemaphore native = semaphore->native;
  if (signals)
    return CUDA(SignalExternalSemaphoresAsync, &native,
                &(CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS){.params.fence.value = value}, 1, stream->native);
  return CUDA(WaitExternalSemaphoresAsync, &native, &(CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS){.params.fence.value = value},
              1, stream->native);
}

void cuda_semaphore_destroy(struct semaphore *semaphore) {
  CUDA_SCOPE(semaphore->place, true);
  if (scope.result == CUDA_SUCCESS) cu.DestroyExternalSemaphore(semaphore->native);
}
