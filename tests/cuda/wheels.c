/* The headers of CUDA 12, which pip spreads over several wheels. */
#include "files.h"
#include "suite.h"

#include "backends/cuda/toolkit.h"

#include <stdlib.h>
#include <string.h>

CUDA_SUITE(wheels);

Test(wheels, of_the_runtime_cccl_nvcc_and_curand_are_all_searched_for_headers) {
  static const char nvrtc[] = "nvidia/cuda_nvrtc/lib/libnvrtc.so.12";
  static const char *const wanted[] = {"/nvidia/cuda_runtime/include", "/nvidia/cuda_cccl/include",
                                       "/nvidia/cuda_nvcc/include", "/nvidia/curand/include"};
  enter_scratch_folder();
  write_text_file(nvrtc, "");
  const char **folders = toolkit_header_folders(nvrtc);
  for (size_t i = 0; i < COUNT_OF(wanted); i++) CHECK(folders[i] && strstr(folders[i], wanted[i]));
  free(folders);
}
