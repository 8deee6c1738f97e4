/* The list of files that a build could include. */
#include "code/headers.h"

#include "files.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void enter(void) { enter_scratch_folder(); }
TestSuite(headers, .init = enter);

/* `expected` is the paths of the files that were found, each followed by a space. */
static void check_found(const char *source, const char *options, const char *expected) {
  struct headers headers;
  char found[256] = "", *end = found;
  CHECK(headers_find(source, options, &headers) == INTEROP_OK);
  for (const struct header *header = headers.first; header; header = header->next)
    if (header->text) end = stpcpy(stpcpy(end, header->path), " ");
  cr_assert_str_eq(found, expected);
  cr_assert(headers.is_complete, "%s", source);
  headers_free(&headers);
}

static bool is_complete(const char *source, const char *options) {
  struct headers headers;
  CHECK(headers_find(source, options, &headers) == INTEROP_OK);
  headers_free(&headers);
  return headers.is_complete;
}

Test(headers, are_found_in_every_place_and_under_any_condition) {
  write_text_file("a.h", "");
  write_text_file("one/a.h", "#if 0\n  # /* or */ include <sub//b.h>\n#endif");
  write_text_file("two words/a.h", "// #include \"never.h\"\n#if defined(__has_include) && __has_include(<c.h>)");
  write_text_file("one/sub/b.h", "#include_next \"beside.h\"\n#include <stdio.h>\n#include <sub>");
  write_text_file("one/sub/beside.h", "");
  write_text_file("c.h", "");
  write_text_file("never.h", "");
  check_found("#include \"a.h\"", "", "a.h ");
  check_found("#include \"a.h\"", "-D -Ione", "a.h ");
  static const char all[] = "a.h one/a.h two words/a.h one/sub//b.h c.h one/sub//beside.h ";
  check_found("#include \"a.h\"", "-Ione -DX -I \"two words\"", all);
  check_found("#include <a.h>", "-I one -I\"two words\"", all);
}

Test(headers, are_listed_once_whatever_the_path) {
  write_text_file("a/b.h", "\xEF\xBB\xBF#include \"../a/b.h\"\n#include \"link/b.h\"\n#include \"c.h\"");
  write_text_file("a/c.h", "#include \"b.h\"");
  CHECK(symlink(".", "a/link") == 0);
  check_found("#include \"a/b.h\"\n#include \"./a/b.h\"", "", "a/b.h a/c.h ");
}

Test(headers, include_the_paths_where_nothing_is) {
  struct headers headers;
  CHECK(headers_find("#include <a.h>", "-Ione", &headers) == INTEROP_OK);
  const struct header *first = headers.first, *second = first->next;
  CHECK(strcmp(first->path, "a.h") == 0 && strcmp(second->path, "one/a.h") == 0);
  CHECK(strcmp(second->next->path, "include/a.h") == 0 && !second->next->next);
  CHECK(!first->text && !second->text && headers.is_complete);
  headers_free(&headers);
}

Test(headers, say_when_a_build_may_read_others) {
  write_text_file("macro.h", "#include NAME");
  write_text_file("huge.h", "");
  write_text_file("nul.h", "");
  CHECK(mkfifo("pipe.h", 0600) == 0 && truncate("huge.h", HEADERS_MAX_BYTES + 1) == 0 && truncate("nul.h", 1) == 0);
  static const char *const sources[] = {"#include <macro.h>",    "#include <pipe.h>",       "#include <huge.h>",
                                        "#include <nul.h>",      "%:include <a.h>",         "#inc\\\nlude <a.h>",
                                        "#include <a\\\n.h>",    "#if __has_include(NAME)", "#define HAS __has_include",
                                        "int a;\r#include <a.h>"};
  for (size_t i = 0; i < COUNT_OF(sources); i++) cr_assert(!is_complete(sources[i], ""), "%s", sources[i]);
  static const char *const options[] = {"-include a.h", "--pre-include=a.h", "--include-path=a", "-isystem a", "@more"};
  for (size_t i = 0; i < COUNT_OF(options); i++) cr_assert(!is_complete("", options[i]), "%s", options[i]);
  CHECK(is_complete("#ifndef __has_include\r\n#define __has_include(x) 0\r\n#endif", "-DA=1 --std=c++17"));
}

Test(headers, count_together_against_the_limit) {
  const size_t size = HEADERS_MAX_BYTES / 2 + 1;
  char *spaces = calloc(size + 1, 1);
  CHECK(spaces);
  write_text_file("a.h", memset(spaces, ' ', size));
  write_text_file("b.h", spaces);
  free(spaces);
  CHECK(!is_complete("#include <a.h>\n#include <b.h>", ""));
}
