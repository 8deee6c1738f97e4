/* Builds with NVIDIA's own NVRTC that load nothing: where it finds headers, and which of them the cache keeps. */
#include "files.h"
#include "suite.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void start(void) {
  suite_start();
  setenv("INTEROP_CACHE", enter_scratch_folder(), 1);
}
TestSuite(real_compiler, .init = start);

static interop_status compile(interop_format format, const char *source, const char *options) {
  return interop_source_check(INTEROP_BACKEND_CUDA, format, source, strlen(source), options);
}

/* Leaves the cache empty. */
static bool is_kept(const char *source, const char *options) {
  ASSERT_OK(compile(INTEROP_FORMAT_CUDA_C, source, options));
  glob_t entries;
  const bool has_entry = glob("builds-*/*", 0, NULL, &entries) == 0;
  CHECK(!has_entry || unlink(only_match("builds-*/*")) == 0);
  globfree(&entries);
  return has_entry;
}

Test(real_compiler, builds_are_kept_with_the_usual_options_and_no_others) {
  use_real_nvrtc();
  write_text_file("first.h", "");
  CHECK(is_kept(";", "-DA -U B -I. --std=c++17 --use_fast_math --fmad=false -Xptxas -O2 -w -lineinfo -ffast-math"));
  CHECK(!is_kept(";", "--pre-include=first.h") && !is_kept(";", "-include first.h"));
  CHECK(!is_kept(";", "--include-path=."));
  setenv("NV_NVVM_VERSION", "", 1);
  CHECK(!is_kept(";", ""));
}

/* The cache follows every branch, so the compiler needn't read Thrust. */
#define THRUST "#if 0\n#include <thrust/system/detail/adl/copy.h>\n#endif\n"

Test(real_compiler, builds_with_the_toolkits_thrust_are_kept_unless_its_macros_are_changed) {
  use_real_nvrtc();
  CHECK(is_kept(THRUST, ""));
  CHECK(!is_kept("#define thrust mine\n" THRUST, ""));
  CHECK(!is_kept(THRUST, "-Dsystem=mine"));
  CHECK(!is_kept(THRUST, "-D__THRUST_DEVICE_SYSTEM_ROOT=mine"));
}

Test(real_compiler, cuda_c_finds_the_current_folder_only_by_quotes_unless_it_is_named) {
  use_real_nvrtc();
  write_text_file("here.h", "");
  ASSERT_OK(compile(INTEROP_FORMAT_CUDA_C, "#include \"here.h\"\n", ""));
  ASSERT_ERROR(BUILD, "here.h", compile(INTEROP_FORMAT_CUDA_C, "#include <here.h>\n", ""));
  ASSERT_OK(compile(INTEROP_FORMAT_CUDA_C, "#include <here.h>\n", "-I."));
  ASSERT_OK(compile(INTEROP_FORMAT_PORTABLE, "#include <here.h>\n", ""));
}

Test(real_compiler, a_header_may_have_a_byte_order_mark_if_it_can_be_copied) {
  use_real_nvrtc();
  write_text_file("marked.h", "\xEF\xBB\xBF#define MARKED\n");
  ASSERT_OK(compile(INTEROP_FORMAT_CUDA_C, "#include \"marked.h\"\n", ""));
  ASSERT_ERROR(BUILD, "marked.h", compile(INTEROP_FORMAT_CUDA_C, "#define NAME \"marked.h\"\n#include NAME\n", ""));
}
