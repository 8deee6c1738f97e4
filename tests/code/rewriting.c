/* What becomes of portable source and its options on the way to a compiler. */
#include "files.h"
#include "support.h"

#include "code/option_macros.h"
#include "code/precision.h"
#include "code/source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
  char text[4096], options[256];
  enum precision precision;
  size_t attempts, failures;
  bool warns_of_128_bits;
} seen;

static interop_status look(const struct source *source, void *unused) {
  (void)unused;
  snprintf(seen.text, sizeof seen.text, "%s", (const char *)source->code + source->added_bytes);
  snprintf(seen.options, sizeof seen.options, "%s", source->users_options);
  seen.warns_of_128_bits = strstr(source->code, "#pragma message(\"long long may have 128 bits");
  seen.precision = source->precision;
  return seen.attempts++ < seen.failures ? FAIL(INTEROP_ERROR_BUILD, "no") : INTEROP_OK;
}

static const char *rewritten(const char *text, const char *options) {
  seen.attempts = 0;
  CHECK_EQUAL(source_build(INTEROP_FORMAT_PORTABLE, text, strlen(text) + 1, options, look, NULL, NULL), INTEROP_OK);
  return seen.text;
}

static bool is_guarded(const char *text, const char *options) { return strstr(rewritten(text, options), "guarded_k("); }

#define K(body) "\nINTEROP_KERNEL void k(INTEROP_GLOBAL int *x) { " body " }\n"
#define LOCAL_ID "interop_local_id(0)"
#define SIZE "interop_global_size(0)"

Test(rewriting, guards_a_kernel_that_can_not_see_its_group) {
  static const char *const sources[] = {
      K("x[interop_global_id(0)] = " SIZE ";"),
      K("/* " LOCAL_ID " */ printf(\"threadIdx\"); // barrier\n"),
      "INTEROP_KERNEL void other(INTEROP_LOCAL_ARG(int) t) { interop_barrier(); }" K(""),
      "INTEROP_FN_ACC int unused(void) { return " LOCAL_ID "; }\n#define ALSO " LOCAL_ID K(""),
      "INTEROP_FN_ACC int size(void) { return " SIZE "; }" K("*x = size();"),
      "#ifdef __cplusplus\nextern \"C\" {\n#endif\n" K("") "#ifdef __cplusplus\n}\n#endif",
      "#include <stdio.h>\ntypedef struct { int a; } pair;\n#define x(i) x[i]" K("\n#if A\n{ x(0) = 1; }\n#endif\n"),
      "static int size(void) { return " SIZE "; }" K("*x = size();"),
      "INTEROP_FN_HOST_ACC int size(void) { return " SIZE "; }" K("*x = size();"),
      "INTEROP_KERNEL\r\nvoid k(void)\r\n{\r\n}"};
  for (size_t i = 0; i < COUNT_OF(sources); i++) cr_assert(is_guarded(sources[i], NULL), "%s", sources[i]);
}

Test(rewriting, does_not_guard_a_kernel_that_might_see_it) {
  static const char *const sources[] = {
      K("*x = " LOCAL_ID ";"),
      K("*x = interop_group_count(0);"),
      K("*x = interop_subgroup_sum(1);"),
      K("INTEROP_LOCAL int tile[4];"),
      K("interop_barrier();"),
      "INTEROP_KERNEL void k(INTEROP_LOCAL_ARG(int) tile) {}",
      "int size(void) { return " SIZE "; }" K("*x = size();"),
      "#define HELPER(name) static int name(void) { return " SIZE "; }\nHELPER(f)" K(""),
      "#define OTHER INTEROP_KERNEL void other(void) { interop_barrier(); }\nOTHER" K(""),
      "#define OPEN {\n" K(""),
      "void f(void) {\n#if A\n{\n#else\n{\n#endif\n}}" K(""),
      K("\n#ifdef __CUDACC__\n*x = threadIdx.x;\n#endif\n"),
      K("*x = __shfl_sync(~0, 1, 0);"),
      K("*x = get_global_size(0);"),
      K("asm(\"mov.u32 %0, %%tid.x;\" : \"=r\"(*x));"),
      K("*x = interop_lo\\\ncal_id(0);"),
      "int f(void); int g(void) { return f(); }" K("*x = g();") "int f(void) { return " LOCAL_ID "; }",
      "#define A B\n#define B " LOCAL_ID K("*x = A;"),
      "#define ID(kind) interop_##kind##_id(0)" K("*x = ID(local);"),
      "#define HELPER(name) int name(void) { return " LOCAL_ID "; }\nHELPER(f);" K("*x = f();"),
      "#define HEAD(name) int name(void)\nHEAD(f) { return " LOCAL_ID "; }" K("*x = f();"),
      "#define g f\nint g(void) { return " LOCAL_ID "; }" K("*x = f();"),
      "int (f)(void) { return " LOCAL_ID "; }" K("*x = f();"),
      "#define END }\n" K("{ END *x = 1;"),
      K("\n#if A\nif (1) {\n#else\nif (2) {\n#endif\n}"),
      K("\n#include \"absent.h\"\n"),
      "#include HEADER" K(""),
      "INTEROP_KERNEL void callee(INTEROP_GLOBAL int *x) { *x = " SIZE "; }" K("callee(x);"),
      "__attribute__((vec_type_hint(int)))" K(""),
      "INTEROP_KERNEL void k(int a\n#if B\n, int b\n#endif\n) {}",
      "#define PARAMETERS int a, int b\nINTEROP_KERNEL void k(PARAMETERS) {}",
      "#define T int\nINTEROP_KERNEL void k(T a) {\n#undef T\n#define T float\n}"};
  for (size_t i = 0; i < COUNT_OF(sources); i++) cr_assert(!is_guarded(sources[i], NULL), "%s", sources[i]);
}

Test(rewriting, follows_options_and_headers) {
  cr_assert(is_guarded(K("*x = ID;"), "-DID=1 -D OTHER=" LOCAL_ID));
  static const char *const options[] = {"-DID=" LOCAL_ID, "-DA -D ID=" LOCAL_ID, "\"-DID=1 + " LOCAL_ID "\"",
                                        "-D\"ID=1 + " LOCAL_ID "\"", "-DID=1 -include other.h"};
  for (size_t i = 0; i < COUNT_OF(options); i++) cr_assert(!is_guarded(K("*x = ID;"), options[i]), "%s", options[i]);
  enter_scratch_folder();
  write_text_file("a b/outer.h", "#include \"inner.h\"\nINTEROP_FN_ACC int one(void) { return 1; }");
  write_text_file("a b/inner.h", "INTEROP_FN_ACC int id(void) { return " LOCAL_ID "; }");
  cr_assert(is_guarded("#include <outer.h>" K("*x = one();"), "-I \"a b\""));
  cr_assert(strstr(seen.text, "#include <outer.h>"), "headers that need no change are used as they are");
  cr_assert(!is_guarded("#include <outer.h>" K("*x = id();"), "-I \"a b\""));
}

Test(rewriting, is_not_misled_by_the_installed_dialect) {
  cr_assert(is_guarded("#include <interop/dialect.h>" K("*x = " SIZE ";"), "-I\"" PUBLIC_HEADERS "\""));
  cr_assert(!strstr(seen.text, "copy-"));
}

Test(rewriting, leaves_headers_alone_where_nothing_tells_which_are_meant) {
  enter_scratch_folder();
  write_text_file("inc/size.h", "INTEROP_FN_ACC int size(void) { return " SIZE "; }");
  cr_assert(is_guarded("#include \"size.h\"" K("*x = size();"), "-Iinc"));
  cr_assert(strstr(seen.text, "#include <interop/copy-0.h>") && strstr(seen.text, "#if 0\n#include \"inc/size.h\""));
  cr_assert(!is_guarded("#include \"size.h\"\n#include OTHER" K("*x = size();"), "-Iinc"));
  cr_assert(strstr(seen.text, "#include \"size.h\"") && strstr(seen.text, "size();"));
}

Test(rewriting, copies_no_header_if_the_compiler_may_look_for_others) {
  static const char *const cases[][2] = {{"#include <wide.h>\n#if __has_include(<other.h>)\n#endif", "-Iinc"},
                                         {"#include <wide.h>\n#include_next <other.h>", "-Iinc"},
                                         {"#include <wide.h>", "-Iinc -include other.h"}};
  enter_scratch_folder();
  write_text_file("inc/wide.h", "typedef long long wide;");
  cr_assert(strstr(rewritten("#include <wide.h>", "-Iinc"), "copy-"));
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    cr_assert(!strstr(rewritten(cases[i][0], cases[i][1]), "copy-") && seen.warns_of_128_bits, "%s", cases[i][0]);
}

Test(rewriting, defines_before_the_compilers_headers_only_the_names_that_may_steer_them) {
  struct option_macros macros;
  ASSERT_OK(option_macros_split("-D_A -DINTEROP_B -DCUDA_C -DT -DCL_D -Dcl_e -DNDEBUG -DCLAMP", true, &macros));
  cr_assert_str_eq(macros.options, "-D_A -DINTEROP_B -DCUDA_C -DCL_D -Dcl_e -DNDEBUG");
  cr_assert(strstr(macros.late, "#define T 1") && strstr(macros.late, "#define CLAMP 1") && !strchr(macros.late, '_'));
  option_macros_free(&macros);
}

Test(rewriting, copies_the_headers_of_cuda_c_only_if_one_has_a_byte_order_mark) {
  static const char source[] = "#include <outer.h>\n#include <interop/dialect.h>" K("*x = 1LL;");
  enter_scratch_folder();
  write_text_file("inc/outer.h", "#include \"inner.h\"\n");
  write_text_file("inc/inner.h", "\n");
  ASSERT_OK(source_build(INTEROP_FORMAT_CUDA_C, source, sizeof source, "-Iinc", look, NULL, NULL));
  cr_assert_str_eq(seen.text, source);
  write_text_file("inc/inner.h", "\xEF\xBB\xBF\n");
  ASSERT_OK(source_build(INTEROP_FORMAT_CUDA_C, source, sizeof source, "-Iinc", look, NULL, NULL));
  cr_assert(strstr(seen.text, "#include <interop/copy-1.h>\n#include <interop/dialect.h>" K("*x = 1LL;")));
}

Test(rewriting, follows_macros_that_are_variadic_recursive_or_huge) {
  cr_assert(strstr(rewritten("#define W(a, ...) P(a, __VA_ARGS__)\n#define P(a, b, c) a##c\nW(1, LL, ULL)", NULL),
                   "W(1, LL, UL)"));
  cr_assert(strstr(rewritten("#define A long B\n#define B A\nlong A;", NULL), "SECOND_LONG A;"));
  char text[2048] = "#define M0 long x;\n";
  for (int i = 1; i < 40; i++) sprintf(strchr(text, '\0'), "#define M%d M%d M%d\n", i, i - 1, i - 1);
  cr_assert_str_eq(rewritten(text, NULL), text);
}

Test(rewriting, puts_a_wait_only_where_a_kernels_body_plainly_starts) {
  static const char *const cases[][2] = {
      {"INTEROP_KERNEL void a(int x) { barrier(); }",
       "INTEROP_KERNEL void a(int x) {INTEROP_DETAIL_AWAIT  barrier(); }"},
      {"INTEROP_KERNEL void declared(int x);\nstruct ALIGN(16) { int x; } s;"},
      {"#define KERNEL(name) \\\n  INTEROP_KERNEL void name(int x) \\\n { }"},
      {"// INTEROP_KERNEL void a() {\nconst char *s = \"INTEROP_KERNEL void a() {\";"},
      {"INTEROP_KERNEL void a()\n#if X\n{\n#endif"},
      {"INTEROP_KERNEL void cut_short("},
      {"INTEROP_KERNEL"},
      {"  #  include <interop/dialect.h> // kept\n", "   // kept\n"},
      {"/*\n#include <interop/dialect.h> */"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    cr_assert_str_eq(rewritten(cases[i][0], NULL), cases[i][1] ? cases[i][1] : cases[i][0]);
}

Test(rewriting, tries_again_with_less_only_while_there_is_less_to_try) {
  static const char source[] = K("*x = 1LL;");
  seen.failures = 1;
  cr_assert(!is_guarded(source, NULL) && strstr(seen.text, "LONG_LONG(1L)") && !seen.warns_of_128_bits);
  cr_assert_eq(interop_last_error()->status, INTEROP_OK);
  seen.failures = 2;
  cr_assert(strstr(rewritten(source, NULL), "*x = 1LL;") && seen.warns_of_128_bits);
  seen.failures = 9;
  seen.attempts = 0;
  CHECK_EQUAL(source_build(INTEROP_FORMAT_PORTABLE, source, sizeof source, NULL, look, NULL, NULL),
              INTEROP_ERROR_BUILD);
  CHECK_EQUAL(seen.attempts, 3);
  seen.attempts = 0;
  CHECK_EQUAL(source_build(INTEROP_FORMAT_PORTABLE, "int x;", 6, NULL, look, NULL, NULL), INTEROP_ERROR_BUILD);
  CHECK_EQUAL(seen.attempts, 1);
}

Test(rewriting, names_the_temporary_folder_if_a_build_fails_without_it) {
  static const char source[] = "#include <math.h>";
  setenv("TMPDIR", "/absent", 1);
  rewritten(source, NULL);
  seen.failures = 9;
  ASSERT_ERROR(BUILD, "/absent", source_build(INTEROP_FORMAT_PORTABLE, source, sizeof source, NULL, look, NULL, NULL));
}

Test(rewriting, leaves_nothing_in_the_temporary_folder) {
  enter_scratch_folder();
  write_text_file("inc/wide.h", "typedef long long wide;");
  char folder[] = "temporary-XXXXXX";
  CHECK(mkdtemp(folder) && setenv("TMPDIR", folder, 1) == 0);
  cr_assert(strstr(rewritten("#include <wide.h>", "-Iinc"), "copy-0.h"));
  CHECK(remove(folder) == 0);
}

Test(rewriting, takes_the_options_of_precision_as_whole_words) {
  static const struct {
    const char *given, *left;
    enum precision precision;
  } cases[] = {{"-ffast-math", "", PRECISION_FAST},
               {" -DA\t-ffp-contract=fast\r\n", "-DA", PRECISION_FUSED},
               {"-ffast-math -DA -ffp-contract=fast -DB", "-DA -DB", PRECISION_FAST},
               {"-DA=-ffast-math \"-DB=a -ffast-math\"", "-DA=-ffast-math -D\"B=a -ffast-math\"", PRECISION_USUAL}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    rewritten(";", cases[i].given);
    cr_assert_str_eq(seen.options, cases[i].left);
    cr_assert_eq(seen.precision, cases[i].precision);
  }
}

Test(rewriting, opencl_c_keeps_its_compilers_own_precision_unless_it_asks) {
  static const char *const expected[] = {
      [PRECISION_USUAL] = "", [PRECISION_FUSED] = "-cl-mad-enable ", [PRECISION_FAST] = "-cl-fast-relaxed-math "};
  for (enum precision precision = PRECISION_USUAL; precision <= PRECISION_FAST; precision++) {
    const struct source source = {.format = INTEROP_FORMAT_OPENCL_C, .precision = precision};
    cr_assert_str_eq(precision_cl_options(&source, true), expected[precision]);
  }
}
